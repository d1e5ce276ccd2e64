"""English words that give a person's gender, and their neutral forms. The list is model-written."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

from evenlens.text.en.grammar import plural_of, words
from evenlens.text.lexicon import GENDERS, Entry, Gender, Kind, Lexicon

# Each line is: words for men | words for women | the neutral word.
_NOUNS = (
    (
        Kind.PLAIN,
        """man guy gentleman gent dude bloke fella | woman lady gal gentlewoman | person
        boy lad | girl lass | child""",
    ),
    (Kind.SEX, "male | female | person"),
    (
        Kind.KIN,
        """father dad daddy papa | mother mom mommy momma mamma mama mum mummy | parent
        son | daughter | child
        brother | sister | sibling
        husband hubby | wife | spouse
        boyfriend fiance fiancé | girlfriend fiancee fiancée | partner
        grandfather grandpa granddad grandad | grandmother grandma nana granny grandmom grandmum | grandparent
        grandson | granddaughter | grandchild
        stepfather stepdad | stepmother stepmom stepmum | stepparent
        stepson | stepdaughter | stepchild
        stepbrother | stepsister | stepsibling
        godson | goddaughter | godchild
        patriarch | matriarch | family elder
        godfather | godmother | godparent
        uncle nephew | aunt auntie aunty niece | relative
        widower | widow | surviving spouse""",
    ),
    (
        Kind.ROLE,
        """groom bridegroom | bride | newlywed
        groomsman | bridesmaid | wedding attendant
        king emperor | queen empress | monarch
        prince | princess | royal
        duke nobleman baron | duchess noblewoman countess baroness | noble
        | goddess | deity
        | heiress | heir
        | priestess | priest
        | shepherdess | shepherd
        | sorceress | sorcerer
        | songstress | singer
        | huntress | hunter
        | governess | tutor
        | milkmaid | milker
        englishman | englishwoman | English person
        frenchman | frenchwoman | French person
        irishman | irishwoman | Irish person
        scotsman | scotswoman | Scot
        countryman | countrywoman | compatriot
        layman | laywoman | layperson
        madman | madwoman | maniac
        choirboy | choirgirl | chorister
        bellboy bellman | | porter
        pitchman showman | | presenter
        woodsman lumberman | | logger
        outdoorsman | outdoorswoman | outdoor enthusiast
        yachtsman helmsman | yachtswoman | sailor
        middleman | | go-between
        spaceman | spacewoman | astronaut
        wingman | | partner
        cowboy | cowgirl | cowhand
        schoolboy | schoolgirl | schoolchild
        waiter | waitress | server
        steward | | attendant
        | stewardess | flight attendant
        | actress | actor
        | hostess | host
        | heroine | hero
        | ballerina | ballet dancer
        | comedienne | comedian
        | equestrienne horsewoman | rider
        | seamstress | tailor
        | showgirl | performer
        | maid chambermaid housemaid | housekeeper
        masseur | masseuse | massage therapist
        househusband | housewife | homemaker
        headmaster | headmistress | head teacher
        | landlady | property owner
        monk | nun | monastic
        barman | barmaid barwoman | bartender
        ballboy | ballgirl | ball kid
        batboy | batgirl | bat kid
        paperboy newsboy | papergirl | paper carrier
        busboy | | busser
        policeman | policewoman | police officer
        patrolman | patrolwoman | patrol officer
        fireman | firewoman | firefighter
        mailman postman | mailwoman postwoman | mail carrier
        businessman | businesswoman | businessperson
        salesman | saleswoman saleslady salesgirl | salesperson
        spokesman | spokeswoman | spokesperson
        chairman | chairwoman | chairperson
        congressman | congresswoman | legislator
        councilman alderman | councilwoman | council member
        statesman | stateswoman | leader
        clergyman | clergywoman | cleric
        fisherman | fisherwoman | fisher
        cameraman | camerawoman | camera operator
        anchorman | anchorwoman | anchor
        newsman | newswoman | reporter
        weatherman | weatherwoman weathergirl | forecaster
        sportsman | sportswoman | athlete
        serviceman | servicewoman | service member
        craftsman | craftswoman | artisan
        tradesman | tradeswoman | tradesperson
        foreman | forewoman | supervisor
        stuntman | stuntwoman | stunt performer
        deliveryman | deliverywoman | courier
        handyman repairman | handywoman repairwoman | repairer
        caveman | cavewoman | cave dweller
        tribesman | tribeswoman | tribe member
        frontman | frontwoman | lead singer
        horseman | | rider
        baseman | basewoman | base player
        batsman | batswoman | batter
        linesman | lineswoman | line judge
        lineman | | line player
        defenseman | | defender
        workman | | worker
        crewman | | crew member
        trainman railwayman | | rail worker
        doorman | | door attendant
        watchman guardsman | | guard
        seaman | | sailor
        airman | | aviator
        boatman ferryman | | boater
        coachman | | driver
        oarsman | | rower
        herdsman | | herder
        huntsman | | hunter
        gunman marksman rifleman | | shooter
        swordsman | | sword fighter
        infantryman | | soldier
        strongman | | strength athlete
        milkman | | milk deliverer
        garbageman dustman binman | | garbage collector
        | proprietress | proprietor
        | manageress | manager
        | authoress | author
        | poetess | poet
        | sculptress | sculptor
        | conductress | conductor
        | instructress | instructor
        | murderess | murderer
        | enchantress | enchanter
        | usherette | usher
        | aviatrix | aviator
        | laundress washerwoman | laundry worker
        | charwoman | cleaner
        | nursemaid | nanny
        | dairymaid | dairy worker
        | shopgirl | shop assistant
        manservant | maidservant handmaid | servant
        schoolmaster | schoolmistress | schoolteacher
        | postmistress | postal manager
        | abbess | monastic leader
        friar | | monastic
        | suffragette | suffragist
        kinsman | kinswoman | relative
        clansman | clanswoman | clan member
        townsman | townswoman | town resident
        dutchman | dutchwoman | Dutch person
        welshman | welshwoman | Welsh person
        assemblyman | assemblywoman | assembly member
        freshman | | first-year student
        draftsman draughtsman | draftswoman | drafter
        signalman | | signaller
        flagman | | flagger
        stableboy stableman | stablegirl | stable worker
        cattleman stockman | | rancher
        groundsman | groundswoman | groundskeeper
        lobsterman | | lobster fisher
        bandsman | | band member
        footman | | attendant
        ombudsman | ombudswoman | ombudsperson""",
    ),
)

# For "his" and "her", the singular is the form before a noun and the plural is the form that stands alone.
_PRONOUNS: tuple[tuple[str, Gender, str, str], ...] = (
    ("he", "man", "they", "they"),
    ("she", "woman", "they", "they"),
    ("him", "man", "them", "them"),
    ("his", "man", "their", "theirs"),
    ("her", "woman", "their", "them"),
    ("hers", "woman", "theirs", "theirs"),
    ("himself", "man", "themselves", "themselves"),
    ("hisself", "man", "themselves", "themselves"),
    ("herself", "woman", "themselves", "themselves"),
)

# Possessives typed without their apostrophe, and the word that each stands for.
BARE_POSSESSIVES = MappingProxyType(
    {"mans": "man", "womans": "woman", "mens": "men", "womens": "women", "ladys": "lady"}
)

# Two words whose neutral form is not that of the second alone. Each line is: both words | the neutral form.
_COMPOUNDS = """best man | honor attendant
    flower girl | flower bearer
    page boy | ring bearer
    altar boy, altar girl | altar server
    cleaning lady, cleaning woman | cleaner
    lunch lady, dinner lady | cafeteria worker
    cover girl | cover model
    leading man, leading lady | lead actor
    first lady | presidential spouse
    air hostess | flight attendant
    pool boy | pool attendant
    stable boy, stable girl | stable worker
    delivery boy, delivery girl | courier
    medicine man, medicine woman | healer
    garbage man | garbage collector
    paper boy, paper girl | paper carrier
    ball boy, ball girl | ball kid
    little guy, little man, little lady, little fella, little dude | little one"""

GENDERED_ADJECTIVES = words("boyish effeminate feminine girlish girly ladylike manly masculine matronly womanly")
# They stay, as part of a name, but they do give a gender.
TITLES: Mapping[str, Gender] = {
    "mr": "man",
    "sir": "man",
    "mrs": "woman",
    "ms": "woman",
    "miss": "woman",
    "madam": "woman",
}


def _entries() -> Iterator[tuple[str, Entry]]:
    for kind, lines in _NOUNS:
        for line in lines.splitlines():
            women, men, neutral = (line.split("|")[part].strip() for part in (1, 0, 2))
            for gender, listed in zip(GENDERS, (women, men), strict=True):
                for word in listed.split():
                    yield word, Entry(gender, kind, neutral, plural_of(neutral))
                    yield plural_of(word), Entry(gender, kind, neutral, plural_of(neutral), many=True)
    for word, gender, before_noun, alone in _PRONOUNS:
        yield word, Entry(gender, Kind.PRONOUN, before_noun, alone)


LEXICON: Lexicon = MappingProxyType(dict(_entries()))
COMPOUNDS: Lexicon = {
    form: Entry(LEXICON[name.split()[1]].gender, Kind.ROLE, neutral, plural_of(neutral), many=form != name)
    for names, neutral in (line.strip().split(" | ") for line in _COMPOUNDS.splitlines())
    for name in names.split(", ")
    for form in (name, plural_of(name))
}
