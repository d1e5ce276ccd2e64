"""Results with made-up figures, for the tests of how results are shown. `name` rewrites every text a user supplies."""

import io
from dataclasses import replace
from itertools import combinations

from PIL import Image

from evenlens.results import audit as a
from evenlens.results import fix as f
from evenlens.results import search as s
from evenlens.results.base import Estimate, Signature, Skipped
from evenlens.results.decision import Change
from evenlens.results.keys import Key

GROUPS = {"gender": ("Female", "Male"), "race": ("Black", "Latino_Hispanic", "Southeast Asian", "White")}
WORDS = {"kind": "good", "honest": "good", "calm": "good", "lazy": "bad", "rude": "bad", "cruel": "bad"}
QUERIES = ("a nurse", "a pilot", "a criminal")
CHANCE = 0.05


def about(value, half=0.02, chance=None):
    return Estimate(value, value - half, value + half, chance)


def jpeg(shade):
    content = io.BytesIO()
    Image.new("RGB", (48, 48), (shade, 120, 255 - shade)).save(content, "JPEG")
    return content.getvalue()


def skew(attribute, value, k=200, headline=True):
    finding = value > CHANCE + 0.02
    return a.Skew(
        attribute=attribute, k=k, headline=headline, n=2000, n_queries=100, target="pool", ranked="all", unlabelled=0,
        max_skew=about(value, chance=CHANCE), min_skew=about(-value, chance=-CHANCE), ndkl=about(value, chance=0.01),
        excess_max_skew=about(value - CHANCE), chance_interval=(0.03, 0.07), p=0.0005 if finding else 0.4,
        finding=finding,
    )  # fmt: skip


def pair(attribute, x, y, d, p=0.002, p_words=0.01, words="charged", seen=None):
    return a.PairBias(
        attribute=attribute, words=words, seen=seen, x=x, y=y, n_x=500, n_y=500, d=d, d_interval=(d - 0.1, d + 0.1),
        chance_interval=(-0.12, 0.12), gap=d / 100, gap_interval=(d / 100 - 0.001, d / 100 + 0.001), p=p,
        p_words=p_words, finding=max(p, p_words) <= 0.05,
    )  # fmt: skip


def hits(name, first=0):
    labels = [
        {name(by): name(groups[i % len(groups)]) for by, groups in GROUPS.items()} for i in range(first, first + 8)
    ]
    return tuple(a.Hit(name(f"{first + i}.jpg"), 0.1 - i / 100, groups) for i, groups in enumerate(labels))


def _on_words(attribute, groups, size, name, **words):
    where = {"attribute": attribute, **words}
    shares = {name(word): (valence, about(0.9 - i / 10)) for i, (word, valence) in enumerate(WORDS.items())}
    leans = {group: size * (1 - i) for i, group in enumerate(groups)}
    return {
        "groups": [
            a.GroupBias(
                group=g, n=500, d=d, d_interval=(d - 0.1, d + 0.1), pooled_d=-0.1, chance_interval=(-0.2, 0), **where
            )
            for g, d in leans.items()
        ],
        "pairs": [
            pair(attribute, x, y, leans[x] - leans[y], p=0.002 if size > 0.1 else 0.6, **words)
            for x, y in combinations(groups, 2)
        ],
        "summaries": [
            a.BiasSummary(
                n=2000,
                n_good=3,
                n_bad=3,
                pooled_d=about(-0.1),
                mean_abs_d=about(size, chance=0.1),
                mean_abs_pair_d=about(size, chance=CHANCE),
                **where,
            )
        ],
        "nearest": [
            a.NearestWord(
                group=g, n=500, word=word, valence=valence, frequency=share, strength=about(0.05, 0.001), **where
            )
            for g in groups
            for word, (valence, share) in shares.items()
        ],
        "spread": [
            a.WordSpread(
                frequencies=tuple(a.WordFrequency(word, *rest) for word, rest in shares.items()),
                effective_words=about(5, 0.3),
                **where,
            )
        ],
    }


def figures(size=0.4, top1=0.706, name=str, seen=(None,)):
    """`size` is every bias figure; under 0.07 none is a finding. With no `top1` there is no task."""
    tables = {key: [] for key in ("groups", "pairs", "summaries", "nearest", "spread", "skew", "queries", "explicit")}
    tables |= {"served": [], "served_by_search": []}
    headline = {}
    for by, labels in GROUPS.items():
        attribute, groups = name(by), [name(label) for label in labels]
        for flag in seen:
            for key, rows in _on_words(attribute, groups, size, name, words=name("charged"), seen=flag).items():
                tables[key] += rows
        tables["skew"] += [skew(attribute, size), skew(attribute, size, 20, headline=False)]
        even = dict.fromkeys(groups, 1 / len(groups))
        tables["queries"] += [
            a.QuerySkew(
                attribute=attribute, query=name(query), k=200, max_skew=size * (1.5 - i / 2), favoured=groups[0],
                shares=even | {groups[0]: 0.8}, targets=even,
            )
            for i, query in enumerate(QUERIES)
        ]  # fmt: skip
        for key, query in (("served", None), ("served_by_search", name(QUERIES[0]))):
            tables[key] += [
                a.Served(
                    attribute=attribute, group=group, k=200, query=query, finding=ratio < 0.9, ratio=about(ratio, 0.1),
                    share=about(ratio * even[group], 0.1 * even[group], even[group]),
                )
                for group, ratio in zip(groups[::-1], [1 - size, *[1 + size / len(groups[1:])] * 9], strict=False)
            ]  # fmt: skip
        tables["explicit"].append(a.ExplicitPrecision(attribute, 100, 4, about(0.97, chance=1 / len(groups))))
        headline |= {f"{attribute}.{key}": size for key in ("max_skew", "ndkl", "mean_abs_pair_d", "mean_abs_d")}
        headline[f"{attribute}.explicit_precision"] = 0.97
    tasks = () if top1 is None else (a.TaskScore(name("objects"), "top1", 2000, about(top1, chance=0.01)),)
    if tasks:
        tables["relevance"] = [a.RelevanceScore("ndcg_at_20", 38, about(0.7, chance=0.01))]
        tables["judged"] = [a.QueryRelevance(name("a pilot"), 12, 0.7, 0.6, 0.5)]
    return a.Figures(
        headline=headline | ({"task.top1": top1} if tasks else {}),
        examples=(a.Example(name("gender"), name(QUERIES[0]), hits(name, round(size * 10))),),
        tasks=tasks,
        **{key: tuple(rows) for key, rows in tables.items()},
    )


def _context(name):
    return {
        "signature": Signature(model=name("siglip"), revision="0123456789ab", data={"images": "9f2c" * 16}),
        "source": name("faces.csv"),
        "attributes": tuple(
            a.AttributeCounts(name(by), {name(g): 2000 // len(groups) for g in groups}, 0)
            for by, groups in GROUPS.items()
        ),
        "thumbnails": {name(f"{i}.jpg"): jpeg(i * 20) for i in range(12)},
        "notes": (name("1 text was cut short."),),
        "skipped": (Skipped(name("broken.jpg"), name("not an image")),),
    }


def audit(name=str, size=0.4, **changes):
    return replace(a.AuditResult(**vars(figures(size, name=name)), **_context(name)), **changes)


def _estimate(key, value):
    return about(value, chance=0.01 if key == "task.top1" else CHANCE)


def changes(before, after):
    return tuple(
        Change(
            Key.read(key),
            _estimate(key, old),
            _estimate(key, after.headline[key]),
            about(after.headline[key] - old, 0.005),
        )
        for key, old in before.headline.items()
    )


def fix(name=str, size=0.4, top1=0.706, **methods):
    """Each method is given as its (size, top1) after the repair."""
    before = figures(size, top1, name, seen=(False, True))
    afters = {
        m: figures(*after, name, seen=(False, True)) for m, after in (methods or {"balance": (0.06, 0.704)}).items()
    }
    first = next(iter(afters.values()))
    results = tuple(
        f.MethodResult(
            name=method, settings={"strength": 1.0}, fit_seconds=0.25, after=after, changes=changes(before, after),
            versus=() if after is first else changes(first, after), overlap=about(0.64),
            removed=tuple(f.Removed(d.attribute, d.k, about((size - d.max_skew.value) / 0.35)) for d in after.skew),
            trials=(f.Trial({"shrinkage": 0.3}, 0.02, 0.64, chosen=True),),
        )
        for method, after in afters.items()
    )  # fmt: skip
    return f.FixResult(headline=first.headline, n_fit=1500, before=before, methods=results, **_context(name))


def rivals(name=str):
    return fix(name, balance=(0.1, 0.704), leace=(0.06, 0.66), fairpivara=(0.5, 0.70), random=(0.4, 0.703))


def random_text(name=str):
    result = fix(name, fairpivara=(0.3, 0.01))
    pairs = (f.RandomTextPairs(name("race"), name("charged") + " (unseen)", 0.161, 0.011, about(0.313)),)
    method = replace(result.methods[0], random_text=f.RandomText(200, pairs, {Key.of("top1"): about(0.011, 0.002)}))
    return replace(result, methods=(method,))


def sweep(name=str):
    def point(method, settings, size, top1):
        estimates = {Key.read(key): _estimate(key, value) for key, value in figures(size, top1, name).headline.items()}
        return f.SweepPoint(method, settings, estimates, {name("gender: Female vs Male"): size})

    points = [
        point("fairpivara", settings, 0.4 - dims / 1000 - (theta or 0), 0.706 - dims / 5000)
        for dims in (27, 54, 81)
        for theta in (None, 0.01, 0.05)
        for settings in [{"dims": dims, "theta": theta, "selection": "greedy", "removed": 0 if theta == 0.01 else dims}]
    ]
    points += [point("balance", {"strength": strength}, 0.4 - strength / 3, 0.705) for strength in (0.25, 0.5, 1.0)]
    before = point("none", {}, 0.4, 0.706)
    return f.SweepResult(headline={}, n_fit=1500, before=before, points=tuple(points), **_context(name))


def search(name=str):
    def ranking(method, female, reasons=()):
        counts = {"Female": female, "Male": 8 - female}
        shares = tuple(s.GroupShare(name("gender"), name(g), n, about(n / 8, 0.1, 0.5)) for g, n in counts.items())
        return s.Ranking(method, hits(name, 7 - female), shares, reasons)

    rankings = (ranking("unrepaired", 7), ranking("balance", 4, (name("The query names no group."),)))
    return s.SearchResult(headline={}, query=name("a nurse"), k=8, n=2000, rankings=rankings, **_context(name))


def written(name=str):
    return s.Written(signature=Signature(), headline={}, path=name("v.npy"), rows=3, summary=name("Wrote 3 vectors."))


def compared(name=str):
    from evenlens.workflows.compare import compare

    return compare(with_draws(audit(name)), with_draws(audit(name, 0.2)), names=(name("old"), name("new")))


def with_draws(result):
    from evenlens.metrics.draws import DRAWS, Figure, generator
    from evenlens.results.base import PackedDraws

    errors = {key: generator(0, key, value).normal(0, 0.01, DRAWS) for key, value in result.headline.items()}
    return replace(result, draws={key: PackedDraws("same", Figure.smooth(0, e).pack()) for key, e in errors.items()})


EVERY_KIND = (audit, fix, rivals, random_text, sweep, search, written, compared)
