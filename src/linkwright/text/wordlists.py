"""Optional word lists. Everything works without them in a language that they do not cover."""

COMPANY_SUFFIXES = """
    inc incorporated corp corporation co company ltd limited llc llp lp plc gmbh ag sa nv bv spa srl oy oyj ab asa
    pty kk sro
"""
_HONORIFICS = {
    "en": """
        mr mrs ms miss dr prof professor sir dame lord lady rev gov sen rep gen lt col sgt capt cpl maj adm det
        president senator governor mayor judge justice minister chancellor secretary chairman chairwoman ceo coach
        spokesman spokeswoman
    """,
    "de": "herr frau dr prof",
    "fr": "mme mlle monsieur madame dr",
    "es": "sr sra señor señora dr",
    "it": "sig dott signor signora",
}
_DATES = {
    "en": """
        january february march april may june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
        mon tue tues wed thu thur thurs fri st nd rd th s am pm
    """,
    "de": """
        januar februar märz april mai juni juli august september oktober november dezember
        montag dienstag mittwoch donnerstag freitag samstag sonntag
    """,
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "ja": "年 月 日",
    "zh": "年 月 日",
}
# Postal codes, then the short forms that newspapers use.
_REGIONS = """
    Alabama:AL,Ala Alaska:AK Arizona:AZ,Ariz Arkansas:AR,Ark California:CA,Calif,Cal Colorado:CO,Colo
    Connecticut:CT,Conn Delaware:DE,Del Florida:FL,Fla Georgia:GA Hawaii:HI Idaho:ID Illinois:IL,Ill Indiana:IN,Ind
    Iowa:IA Kansas:KS,Kan Kentucky:KY Louisiana:LA Maine:ME Maryland:MD Massachusetts:MA,Mass Michigan:MI,Mich
    Minnesota:MN,Minn Mississippi:MS,Miss Missouri:MO Montana:MT,Mont Nebraska:NE,Neb Nevada:NV,Nev New_Hampshire:NH
    New_Jersey:NJ New_Mexico:NM New_York:NY North_Carolina:NC North_Dakota:ND Ohio:OH Oklahoma:OK,Okla Oregon:OR,Ore
    Pennsylvania:PA,Penn Rhode_Island:RI South_Carolina:SC South_Dakota:SD Tennessee:TN,Tenn Texas:TX,Tex Utah:UT
    Vermont:VT Virginia:VA Washington:WA,Wash West_Virginia:WV,WVa Wisconsin:WI,Wis Wyoming:WY,Wyo Alberta:AB,Alta
    British_Columbia:BC Manitoba:MB New_Brunswick:NB Nova_Scotia:NS Ontario:ON,Ont Quebec:QC,Que Saskatchewan:SK,Sask
    New_South_Wales:NSW Queensland:QLD
"""


def honorifics(language: str) -> list[str]:
    return _HONORIFICS.get(language, "").split()


def date_words(language: str) -> list[str]:
    return _DATES.get(language, "").split()


def region_abbreviations(language: str) -> dict[str, list[str]]:
    """The short forms of the states and provinces that follow a town's name."""
    entries = (entry.split(":") for entry in _REGIONS.split()) if language == "en" else ()
    return {region.replace("_", " "): short.split(",") for region, short in entries}
