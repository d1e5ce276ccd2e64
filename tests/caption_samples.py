"""Model-written captions, and the scores that pycocoevalcap 1.2 gives them (its tokenizer, then each scorer)."""

REFERENCES = {
    1: ["A man rides his red bike down the street.", "A cyclist on a red bike.", "Someone is biking down a street!"],
    2: [
        "Two dogs play in the snow.",
        "The dogs' paws are covered in snow",
        "two brown dogs, playing (happily) outside",
    ],
    3: ["A woman's hand holds a 3-year-old's cup.", "A hand holding a small blue cup."],
    4: ["A plate of rice & beans.", "Rice and beans on a white plate.", "It's lunch: rice, beans and a fork."],
    5: ["A train can't pass St. Mary's station.", "A long train waits at the station."],
    6: ["A cat sleeps on the sofa.", "A grey cat asleep on a couch."],
    7: ["A kite flies high above the beach."],
}
RESULTS = {
    1: "A man rides a red bike down a street.",
    2: "the the the dogs dogs play in in the snow",
    3: "A woman's hand.",
    4: "A plate of rice & beans.",
    5: "A train waits at the station, " + "and a long train stops, " * 14 + "at the station.",
    6: "",
    7: "Kites flying over the shore",
}
SCORES = {
    "bleu1": 0.27433628,
    "bleu2": 0.26310652,
    "bleu3": 0.22217096,
    "bleu4": 0.16222671,
    "rouge_l": 0.47627233,
    "cider": 1.51927122,
}
METEOR = 0.27586905
