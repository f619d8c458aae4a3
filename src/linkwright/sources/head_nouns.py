"""Words that say what a thing is, in lower case. English is the fullest; a few other languages have their commonest."""

NOUNS = {
    "person": """
        abbot academic accountant ace activist actor actress administrator admiral adventurer adviser advisor advocate
        agent alpinist ambassador analyst anchor animator announcer anthropologist archaeologist archbishop archer
        architect aristocrat artist assassin astronaut astronomer athlete attorney author aviator back ballerina banker
        baritone baron barrister baseman bassist batsman biker biochemist biographer biologist bishop blogger
        bodybuilder botanist bowler boxer broadcaster brother bureaucrat businessman businessperson businesswoman
        canoeist captain cardinal cartoonist catcher cellist ceo chairman chancellor character chef chemist chief child
        choreographer chronicler cinematographer clergyman cleric climber coach collector colonel columnist comedian
        commander commentator composer conductor congressman consort cornerback correspondent cosmonaut count countess
        cricketer criminal critic curator curler cyclist dancer daughter dealer defenceman defender deity designer
        dictator diplomat director diver dj doctor dramatist driver drummer duchess duke ecologist economist editor
        educator emperor empress engineer entertainer entomologist entrepreneur essayist evangelist executive explorer
        farmer father fencer fielder filmmaker financier footballer forward founder gangster general geographer
        geologist goalkeeper goaltender god goddess golfer governor grandmaster guard guitarist gymnast hero heroine
        historian host hurdler hurler husband illustrator industrialist infielder inventor investor jockey journalist
        judge judoka jumper jurist keyboardist killer king knight landowner lawyer leader lecturer legislator librarian
        linebacker lineman linguist lyricist magnate man manager marshal martyr mathematician mayor medalist medallist
        member merchant midfielder minister missionary monarch monk mother mountaineer murderer musician musicologist
        naturalist nobleman noblewoman novelist nun nurse officer official organist outfielder painter pastor peer
        performer personality pharaoh pharmacologist philanthropist philologist philosopher photographer physician
        physicist physiologist pianist pilot pioneer pitcher player playwright poet politician pope preacher prelate
        presenter president priest prince princess producer professor psychiatrist psychologist quarterback queen rabbi
        racer racewalker rapper rebel receiver referee reformer reporter representative researcher revolutionary rider
        rower ruler runner sailor saint saxophonist scholar scientist screenwriter sculptor senator servant shooter
        shortstop singer sister skater skier snowboarder socialite sociologist soldier son songwriter soprano
        sportscaster sportsman sprinter spy statesman statistician striker sultan superhero supermodel supervillain
        surfer surgeon swimmer tackle teacher tenor theologian theorist thrower translator triathlete trumpeter umpire
        violinist vocalist warlord warrior weightlifter wife winger woman wrestler writer youtuber zoologist
        schauspieler schauspielerin politiker politikerin fußballspieler schriftsteller schriftstellerin maler sänger
        sängerin komponist musiker acteur actrice écrivain chanteur chanteuse peintre footballeur joueur compositeur
        homme femme actriz escritor escritora futbolista cantante pintor político attore attrice calciatore scrittore
        scrittrice pittore politico regista compositore ator atriz cantor futebolista voetballer schrijver politicus
    """,
    "organisation": """
        academy administration affiliate agency airline alliance army association authority automaker band bank
        battalion body brewery brigade bureau business cabinet carrier chain channel charity choir club coalition
        college commission committee company confederation conglomerate consortium contractor cooperative corporation
        corps council court denomination developer distributor duo enterprise ensemble faculty federation firm force
        foundation franchise fraternity fund gang government group imprint institute institution label league
        legislature maker manufacturer militia ministry multinational navy network newspaper nonprofit operator
        orchestra organisation organization parliament party provider publisher quartet regiment retailer school
        seminary side society squadron startup studio subsidiary supplier tank team trio union unit university venture
        unternehmen verein partei fußballverein universität hochschule entreprise société parti groupe université équipe
        empresa partido equipo banda universidad organización azienda società squadra partito gruppo università clube
    """,
    "place": """
        abbey airfield airport archipelago area arena arrondissement atoll avenue ballpark barangay basilica basin bay
        beach borough bridge building campsite campus canal canton canyon cape capital castle cathedral cave cdp
        cemetery chapel church cities city coast colony commune community constituency continent counties countries
        country county crater creek dam department desert district districts duchy electorate emirate empire estate
        expressway forest fort fortress freeway garden glacier gorge governorate gulf hamlet harbor harbour headland
        highway hill hospital hotel house interchange island islands islet kingdom lagoon lake landmark lighthouse
        locality mall mansion memorial metropolis monastery monument moon mosque motorway mountain municipalities
        municipality museum nation neighborhood neighbourhood oblast ocean palace parish park peak peninsula place plain
        planet plateau port prefecture principality prison protectorate province provinces railway raion range region
        regions republic reserve reservoir resort river rivers road route sea seat settlement skyscraper square stadium
        state station strait stratovolcano stream street subdivision suburb summit synagogue temple territory theater
        theatre tower town towns township trail tributary tunnel valley venue village villages voivodeship volcano ward
        waterfall zoo
        stadt gemeinde ortsteil dorf fluss insel landkreis ville rivière fleuve île département région pays ciudad
        municipio localidad río isla provincia país comune città frazione fiume isola regione stato cidade município
        freguesia gemeente stad dorp plaats obec město vesnice wieś miasto
    """,
    "work": """
        album anime anthem anthology autobiography ballad ballet biography blog book books cantata cartoon comedy comic
        compilation concerto documentary drama encyclopedia ep episode essay film films game hymn journal magazine manga
        memoir miniseries mixtape movie musical novel novella novels opera operetta oratorio painting periodical play
        podcast poem program programme recording sculpture sequel serial series show single sitcom software sonata song
        soundtrack story strip symphony tale telenovela textbook thriller tragedy treatise trilogy webcomic website
        spielfilm roman lied fernsehserie studioalbum chanson série película novela canción álbum serie romanzo singolo
        brano videogioco filme canção
    """,
    "event": """
        accident assassination attack battle battles bombing campaign ceremony championship championships competition
        conference conflict conflicts contest coup crash crisis cup cyclone disaster draft earthquake edition election
        elections eruption event expedition expo festival final hurricane incident invasion marathon massacre match
        mutiny offensive olympics pageant protest race raid raids rally rebellion referendum regatta revolt revolution
        riot scandal season shooting siege staging storm summit tour tournament typhoon uprising war wars
        schlacht krieg bataille guerre batalla guerra battaglia torneo edizione edición batalha
    """,
    "other": """
        acid aircraft algorithm alphabet amphibian animal battleship beetle beverage bird breed car chemistry color
        colour compound concept condition cruiser destroyer dialect disease dish disorder drug element emotion enzyme
        fish food frigate fruit fungus gastropod gene genre genus hormone ideology infection insect instrument language
        languages mammal mammals mathematics measure medication method mineral molecule mollusc moth number philosophy
        plant plants practice process protein protocol racehorse religion reptile rifle rodent ship shrub snail species
        sport steamer subfamily submarine subspecies substance surname syndrome technique term theorem theory tool tree
        vegetable vessel weapon
        gattung pflanzenart sprache espèce langue especie género idioma specie genere lingua espécie
    """,
}

# What follows "is" or "was" in other languages is an article, so the pair is safe to look for in any text.
COPULA = (
    r" (?:is|was|are|were|(?:ist|war) (?:eine?|der|die|das)|(?:est|était) (?:une?|le|la)|(?:es|fue|era) (?:una?|el|la)"
    r"|è(?: stat[oa])?|é|foi|je|byla?) "
)

# Words that end the phrase whose head is sought.
STOPS = """
    about across after against along among around as at based best between born by created currently developed directed
    during for formed formerly founded from headquartered held in into known located made near of on owned produced
    published released serving set situated starring that to under used when where which who whose with within written
    im von aus und mit des du de dans en qui del di della dei che da do em que uit van v
"""

# "One of the largest cities" and "the name of a river" say what a thing is only after "of".
SEE_THROUGH = r"^(?:one|(?:the|a) name|(?:a )?part|a series) of "
# "A type of boat" is a common concept, whatever follows.
KINDS = r"^(?:an?|the|any) (?:\w+ )?(?:type|kind|form|style|variety|class|branch|genus|species|family|unit) of "
# Words that mislead when taken one by one, and what to read in their place.
PAIRS = {r"(?:radio|television|tv) station": "channel", r"\bworld war i+\b|-(?:based|born|owned)\b": ""}
# Signs of a person: "Ann Lee (born 1950)", and the weaker "Ann Lee (1900–1950)" and "is a … who".
BORN = r"^[^().]{1,60}\((?:[^()]*[;,] )?(?:born|née|geboren|née? le|\*) "
LIVED = (
    r"^[^().]{1,60}\([^()]*\d{3}[^()]*[–-][^()]*\d{3}\)[^.]* was |^[^.]* (?:is|was) an? (?:[^ .]+ ){1,5}who | was born "
)
