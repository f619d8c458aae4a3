"""The stages of the NUS-I2R system (Zhang, Sim, Su and Tan, TAC 2010). docs/nus.md explains them."""
