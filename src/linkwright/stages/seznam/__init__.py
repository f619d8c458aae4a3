"""The stages of Eckhardt et al., "Entity Linking Based on the Co-occurrence Graph and Entity Probability" (2014)."""
