"""Names that a dump does not declare. Case, spaces and underscores do not count in the lists split at white space."""

FILE_NAMESPACES = """
    file image bild imagen immagine imagem afbeelding grafika obrázok kép kuva resim изображение картинка 画像 图像 圖像
"""
OTHER_NAMESPACES = """
    media special talk user user_talk project project_talk file_talk image_talk mediawiki mediawiki_talk template
    template_talk help help_talk category_talk wp wt
"""
OTHER_WIKIS = """
    w wikipedia wikt wiktionary q wikiquote s wikisource b wikibooks n wikinews v wikiversity voy wikivoyage c commons
    d wikidata f wikifunctions m meta metawikimedia metawikipedia mw mediawikiwiki species wikispecies wmf foundation
    wikimedia incubator outreach phab phabricator bugzilla toolforge tools oldwikisource nost wikia wikicities fandom
    wikiasite doi hdl arxiv issn rfc iso639-3 iarchive gutenberg google scholar imdbname imdbtitle imdbcompany
    imdbcharacter scores choralwiki openstreetmap osmwiki memoryalpha meatball wikitravel
"""
LANGUAGES = """
    aa ab ace ady af ak als alt am ami an ang anp ar arc ary arz as ast atj av avk awa ay az azb ba ban bar bat-smg bcl
    be be-tarask be-x-old bg bh bi bjn blk bm bn bo bpy br bs bug bxr ca cbk-zam cdo ce ceb ch cho chr chy ckb co cr crh
    cs csb cu cv cy da dag de din diq dsb dty dv dz ee el eml en eo es et eu ext fa ff fi fiu-vro fj fo fr frp frr fur
    fy ga gag gan gcr gd gl glk gn gom gor got gu gv ha hak haw he hi hif ho hr hsb ht hu hy hyw hz ia id ie ig ii ik
    ilo inh io is it iu ja jam jbo jv ka kaa kab kbd kbp kg ki kj kk kl km kn ko koi kr krc ks ksh ku kv kw ky la lad lb
    lbe lez lfn lg li lij lld lmo ln lo lrc lt ltg lv lzh mad mai map-bms mdf mg mh mhr mi min minnan mk ml mn mni mnw
    mo mr mrj ms mt mus mwl my myv mzn na nah nan nap nb nds nds-nl ne new ng nia nl nn no nov nqo nrm nso nv ny oc olo
    om or os pa pag pam pap pcd pdc pfl pi pih pl pms pnb pnt ps pt pt-br qu rm rmy rn ro roa-rup roa-tara ru rue rw sa
    sah sat sc scn sco sd se sg sh shi shn si simple sk skr sl sm smn sn so sq sr srn ss st stq su sv sw szl szy ta tay
    tcy te tet tg th ti tk tl tn to tok tokipona tpi tr trv ts tt tum tw ty tyv udm ug uk ur uz ve vec vep vi vls vo wa
    war wo wuu xal xh xmf yi yo yue za zea zh zh-classical zh-cn zh-min-nan zh-tw zh-yue zu
"""

UNREAD_TAGS = """
    math chem ce pre source syntaxhighlight score timeline hiero graph mapframe maplink templatedata inputbox
    categorytree includeonly style script youtube dpl rss
"""
ASIDE_TAGS = "ref gallery imagemap table"
SPACING_TAGS = "br hr p div li ul ol dd dt tr td th caption blockquote center poem h1 h2 h3 h4 h5 h6"

# Templates that stand in a sentence for one of their unnamed fields. "lang-" is every name that starts so.
SHOWING_FIRST = """
    nowrap nobr nobreak small smaller big larger em strong var sub sup sc smallcaps nobold noitalic abbr tooltip vanchor
    visible_anchor ill illm interlanguage_link interlanguage_link_multi nihongo flag flagcountry flagu val circa c.
    lang- as_of linktext not_a_typo proper_name sic w wp 仮リンク
"""
SHOWING_LAST = "lang langx transl transliteration script resize color colour langue"
MEASURES = "convert cvt unité nombre"
RANGE_WORDS = "to and or by x × - – to(-) and(-) +/-"
CHARACTERS = {
    "–": "ndash en_dash endash",
    "—": "mdash em_dash emdash",
    " ": "nbsp sp space spaces thinsp snd spnd snds spaced_ndash spaced_en_dash",
    "·": "· dot middot • bull",
    "'": "' `",
    "=": "=",
}
SHORT_DESCRIPTIONS = "short_description"

# The rest are regular expressions for whole names in lower case.
DISAMBIGUATION_TEMPLATES = (
    r"(?:(?:.* )?disambig(?:uation|ua|uation cleanup|-cleanup)?|disamb|dab|geodis|hndis(?:-cleanup)?|numberdis|mathdab"
    r"|schooldis|roaddis|shipindex|begriffsklärung|homonymie|desambiguación|desambig|desambiguação|dp|dpintro"
    r"|ujednoznacznienie|rozcestník|förgrening|täsmennyssivu|flertydig|peker|egyért|anlam ayrımı|неоднозначность"
    r"|многозначность|неоднозначність|пояснение|αποσαφήνιση|aimai|曖昧さ回避|人名の曖昧さ回避|地名の曖昧さ回避|消歧义|消歧義"
    r"|동음이의|توضيح|ابهام‌زدایی|פירושונים)"
)
DISAMBIGUATION_TITLES = (
    r".*\((?:disambiguation|begriffsklärung|homonymie|desambiguación|desambiguação|disambigua|doorverwijspagina"
    r"|ujednoznacznienie|rozcestník|olika betydelser|значения|значення|пояснение|αποσαφήνιση|曖昧さ回避|消歧义|消歧義"
    r"|동음이의|توضيح|פירושונים)\)"
)
# What follows "infobox". The first type that matches counts.
INFOBOXES = {
    "person": "person|.*(?:biography|player|person|cyclist|swimmer|skater|skier|driver|rider|wrestler|coach|leader)"
    "|officeholder|politician|president|governor|senator|congressman|mp|judge|royalty|monarch|noble|writer|artist"
    "|scientist|academic|philosopher|economist|actor|comedian|model|architect|astronaut|saint|pope|criminal|cricketer"
    "|golfer|boxer|athlete|gymnast|martial artist|.*character",
    "organisation": "company|.*(?:organi[sz]ation|club|team|party|agency|school|university|league)|college|airline|band"
    "|military unit|legislature|newspaper|record label|(?:tv|television) channel|radio station|broadcasting network"
    "|publisher|union|bank|nfl|nhl|mlb",
    "place": "settlement|.*(?:place|city|town|village|commune|municipality|county|state|country|location|building"
    "|constituency)|islands?|river|lake|sea|body of water|mountain(?: range)?|protected area|park|airport|station"
    "|stadium|venue|bridge|road|street|museum|church|nrhp|historic site|ancient site|continent|planet",
    "work": "film|album|song|single|book|novel|short story|poem|play|musical|opera|musical composition|artwork|painting"
    "|television(?: episode| season| film)?|video game|vg|software|magazine|journal|comic book title|episode",
    "event": ".*(?:conflict|election|event|attack|tournament|championships?|competition|festival|match|race report"
    "|occurrence|accident)|battle|war|earthquake|hurricane|storm|games|concert(?: tour)?",
    "other": "language|disease|medical condition|drug|food|element|mineral|music genre|sport|anatomy",
}
# Templates that do an infobox's job under another name.
OTHER_BOXES = {"person": "persondata|personendaten|bio", "other": "(?:automatic )?taxobox|speciesbox|chembox|drugbox"}
CATEGORIES = {
    "person": r"living people|.*\d.* (?:births|deaths)|(?:geboren|gestorben|naissance en|décès en) .*\d"
    r"|\d+年[生没]|存命人物",
    "organisation": r"(?:.*(?:companies|organi[sz]ations|clubs|groups|parties|institutions|teams)) established in .*",
    "place": r"(?:populated .*places|cities|towns|villages|municipalities|communes) (?:in|of|established) .*",
    "work": r"\d{4} (?:films|albums|songs|singles|novels|books|video games|.*television series debuts)",
    "event": r"conflicts in \d+|battles (?:of|involving) .*|\d{4} elections.*",
}
