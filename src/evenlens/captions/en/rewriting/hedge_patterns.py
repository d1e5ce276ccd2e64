"""How English words a guess at gender. Each pattern is for `Doc.find`, so a space follows every token."""

from evenlens.text.en import grammar as g

_ADVERBS = "probably likely possibly perhaps maybe presumably apparently seemingly evidently clearly visibly obviously"
_MAYBE = rf"(?:(?:most |very |quite |almost )?(?:{'|'.join(_ADVERBS.split())}|certainly) )"
_WORD = r"(?:(?:wo)?m[ae]n|(?:fe)?males?|lady|ladies|guys?|gentlem[ae]n|boys?|girls?|masculine|feminine) "
_ONE = rf"(?:an? |both |all )?{_WORD}(?:(?:- )?presenting |in appearance )?(?:'s )?"
_GUESS = rf"(?P<guess>(?:either )?{_ONE}(?:(?:, )?(?:or|/) {_MAYBE}?{_ONE})?)"
_REASON = r"(?:(?:, )?(?:judging|going|based|given|because of|due to|by the looks?|from the) (?:[^,.;()—–\n|]+ ){1,9}?)"
_SEEMS = (
    r"(?:(?:appears?|appeared|appearing|seems?|seemed|seeming|looks?|looking) (?:to be |like |as )?"
    r"|(?:presents?|presenting|reads?) as |(?:may|might|could) be "
    rf"|(?:is|are|was|were|'s|'re) (?:perceived as )?){_MAYBE}?"
)
_I_THINK = r"(?:i (?:'d |would )?(?:think|believe|guess|say|assume) )"
_STOP = r"(?=[.;!\n|] |$)"
ASIDE = (
    rf"(?<= )(?P<open>[,(—–] |- (?:- )?)(?P<hedge>(?:or )?{_MAYBE}|or |mostly |mainly "
    rf"|(?:who |which )?{_I_THINK}?(?:it )?{_MAYBE}?{_SEEMS})?"
    r"(?:that of |those of |belonging to )?"
    rf"{_GUESS}{_REASON}?(?:(?P<close>[,)—–] |- (?:- )?)|{_STOP})"
)
OF_AGE = rf"(?<=[,(—–] ){_MAYBE}{_GUESS}(?=in (?:his|her|their) |aged |wearing )"
RELATIVE = rf"(?<= )(?P<who>who {_I_THINK}?|that |(?=appearing|presenting)){_MAYBE}?{_SEEMS}{_GUESS}"
WHAT = rf"(?<!\S)(?P<what>what {_SEEMS})(?:an? |two |three )?(?:\w+ ){{0,2}}?{_WORD}"
CLAUSE = rf"(?<= ){_MAYBE}?(?P<verb>{_SEEMS}){_GUESS}(?P<reason>{_REASON}{_STOP})?"
DESCRIBED = (
    rf"(?<= )(?:person|individual|subject|figure|she|he) (?:who |that )?{_SEEMS}"
    r"(?P<a>an? )(?:[a-z-]+ ){1,3}?(?:wo)?man (?!'s)"
)
FIELD = rf"(?:(?<=\n )|^)(?:[-•+] )?(?:perceived |apparent )?(?:gender|sex) : {_MAYBE}?{_ONE}(?:\. )?(?:\n |$)"
WHETHER = rf"(?<!\S)(?:whether|if) (?:[\w']+ ){{1,5}}?{_ONE}or {_ONE}{_REASON}?(?:{_STOP}|(?=, ))"
LOOKING = (
    rf"(?<!\S)(?:{_MAYBE}?(?:(?:fe)?male|masculine|feminine) (?:- )?(?:presenting|looking|appearing) "
    r"(?!(?:an?|the|at|to|up|down|out|in|into|over|his|her|through) )"
    r"|(?:masculine|feminine) (?=figure|person|individual|silhouette))"
)
_NUMBER = rf"(?:an?|{'|'.join(g.NUMBERS[1:])}) "
RESTATED = (
    rf"(?<= )(?P<open>[,(—–:] |- )(?P<lead>(?:with|including) )?{_MAYBE}?(?P<left>{_NUMBER}){_WORD}(?:and|,) "
    rf"(?P<right>{_NUMBER})?{_WORD}(?:(?P<close>[,)—–] |- )|{_STOP}|(?P<more>(?=\w+ing )))"
)
CUES = g.words(
    f"""{_ADVERBS} appear appears appeared appearing seem seems seemed look looks looking presenting presents may might
    could mostly mainly think believe gender sex whether if male female masculine feminine or is are ( — –"""
)
