"""Words that say what a thing is, in lower case. English is the fullest; a few other languages have their commonest."""

NOUNS = {
    "person": """
        abbot academic activist actor actress administrator admiral adventurer adviser advisor advocate alpinist
        ambassador anchor animator announcer anthropologist archaeologist archbishop archer architect aristocrat artist
        astronaut astronomer athlete attorney author aviator back ballerina banker baritone baron barrister baseman
        bassist batsman biochemist biographer biologist bishop blogger bodybuilder botanist bowler boxer broadcaster
        brother businessman businessperson businesswoman canoeist captain cardinal cartoonist catcher cellist ceo
        chairman chancellor character chef chemist chief child choreographer cinematographer clergyman cleric climber
        coach collector colonel columnist comedian commander commentator composer conductor congressman consort
        cornerback correspondent cosmonaut count countess cricketer criminal critic curator curler cyclist dancer
        daughter defenceman defender deity designer dictator diplomat director diver dj doctor dramatist driver drummer
        duchess duke economist editor educator emperor empress engineer entertainer entomologist entrepreneur essayist
        executive explorer farmer father fencer fielder filmmaker financier footballer forward founder gangster general
        geographer geologist goalkeeper goaltender god goddess golfer governor grandmaster guitarist gymnast historian
        host hurdler hurler husband illustrator industrialist infielder inventor investor jockey journalist judge judoka
        jumper jurist keyboardist killer king knight landowner lawyer leader legislator librarian linebacker linguist
        lyricist magnate man manager marshal martyr mathematician mayor member merchant midfielder minister missionary
        monarch monk mother mountaineer musician musicologist naturalist nobleman noblewoman novelist nun nurse officer
        official organist outfielder painter pastor peer performer personality pharaoh philanthropist philologist
        philosopher photographer physician physicist pianist pilot pioneer pitcher player playwright poet politician
        pope preacher prelate presenter president priest prince princess producer professor psychiatrist psychologist
        quarterback queen rabbi racer rapper referee reporter representative researcher revolutionary rider rower ruler
        runner sailor saint saxophonist scholar scientist screenwriter sculptor senator servant shortstop singer sister
        skater skier socialite sociologist soldier son songwriter soprano sportscaster sportsman sprinter spy statesman
        striker sultan superhero supervillain surgeon swimmer teacher tenor theologian theorist thrower translator
        trumpeter umpire violinist vocalist weightlifter wife winger woman wrestler writer youtuber zoologist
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
        beach borough bridge building campus canal canton canyon cape capital castle cathedral cave cdp cemetery chapel
        church city coast colony community commune constituency continent country county crater creek dam department
        desert district duchy electorate emirate empire estate expressway forest fort fortress freeway garden glacier
        governorate gulf hamlet harbor harbour headland highway hill hospital hotel house interchange island islet
        kingdom lagoon lake landmark lighthouse locality mall mansion metropolis monastery monument moon mosque motorway
        mountain municipality museum nation neighborhood neighbourhood oblast ocean palace parish park peak peninsula
        place plain planet plateau port prefecture principality prison protectorate province railway raion range region
        republic reserve reservoir resort river road route sea seat settlement skyscraper square stadium state
        station strait stream street suburb subdivision summit synagogue temple territory theater theatre tower town
        township trail tributary tunnel valley venue village voivodeship volcano ward waterfall zoo
        stadt gemeinde ortsteil dorf fluss insel landkreis ville rivière fleuve île département région pays ciudad
        municipio localidad río isla provincia país comune città frazione fiume isola regione stato cidade município
        freguesia gemeente stad dorp plaats obec město vesnice wieś miasto
    """,
    "work": """
        album anime anthem anthology autobiography ballad ballet biography blog book cantata cartoon comedy comic
        compilation concerto documentary drama ep episode essay film game hymn journal magazine manga memoir miniseries
        mixtape movie musical novel novella opera operetta oratorio painting periodical play podcast poem program
        programme sculpture sequel serial series show single sitcom software sonata song soundtrack story strip symphony
        telenovela thriller tragedy trilogy webcomic website
        spielfilm roman lied fernsehserie studioalbum chanson série película novela canción álbum serie romanzo singolo
        brano videogioco filme canção
    """,
    "event": """
        accident assassination attack battle bombing campaign ceremony championship championships coup competition
        conference conflict contest crash crisis cup cyclone disaster earthquake edition election elections eruption
        event expedition festival final hurricane incident invasion massacre match offensive olympics protest race raid
        rally rebellion referendum revolt revolution riot scandal season shooting siege staging storm summit tour
        tournament typhoon uprising war
        schlacht krieg bataille guerre batalla guerra battaglia torneo edizione edición batalha
    """,
    "other": """
        acid algorithm alphabet amphibian animal beetle beverage bird breed chemistry color colour compound concept
        condition dialect disease dish disorder drug element emotion enzyme fish food fruit fungus gastropod gene genre
        genus hormone ideology infection insect instrument language mammal mathematics measure medication method mineral
        mollusc molecule moth number philosophy plant practice process protein religion reptile shrub snail species
        sport subfamily subspecies substance surname syndrome technique term theorem theory tool tree vegetable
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
SEE_THROUGH = r"^(?:one|(?:the|a) name|part) of "
# "A type of boat" is a common concept, whatever follows.
KINDS = r"^(?:an?|the|any) (?:\w+ )?(?:type|kind|form|style|variety|class|branch|genus|species|family|unit) of "
