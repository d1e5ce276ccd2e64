"""Make the tables of "Fairness in AI Systems" (Aggarwal and Bhargava) on any captioned images, as Markdown.

    python examples/show_attend_identify.py images.zip captions.json --out paper

The references need a split for each image: train, dev and test. Both models are trained into --out, unless --sat and
--sai name trained ones. An interrupted run goes on where it stopped.
"""

import argparse
from pathlib import Path

import evenlens

MEASURES = {"bleu1": "BLEU-1", "bleu2": "BLEU-2", "bleu3": "BLEU-3", "bleu4": "BLEU-4", "meteor": "METEOR"}
MEASURES |= {"rouge_l": "ROUGE-L", "cider": "CIDEr"}
# The title, the subset, and whether both sides are neutralised for each pair of rows.
TABLES = (
    ("Table 1: Confident", "confident", (False, True)),
    ("Table 2: Nature", "nature", (False,)),
    ("Table 3: Human", "human", (True,)),
    ("The whole split", None, (False, True)),
)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("images", help="a folder or zip")
    parser.add_argument("references", help="COCO captions or a Karpathy split")
    parser.add_argument("--out", type=Path, required=True, help="folder for the models, captions and tables.md")
    parser.add_argument("--split", default="test")
    parser.add_argument("--sat", help="a model trained on the captions as written")
    parser.add_argument("--sai", help="a model trained with --neutral")
    parser.add_argument("--backbone", help="the frozen CNN")
    parser.add_argument("--epochs", type=int, default=9)
    parser.add_argument("--model", help="Identify's encoder")
    parser.add_argument("--boxes", help="person boxes, instead of the detector")
    parser.add_argument("--no-meteor", action="store_true")
    return parser.parse_args()


def trained(options, name):
    folder = getattr(options, name) or options.out / name
    if not getattr(options, name):
        settings = {"neutral": name == "sai", "backbone": options.backbone, "epochs": options.epochs}
        evenlens.train_captioner(options.images, options.references, out=folder, **settings).save(
            folder / "result.json"
        )
    return folder


def caption(options):
    """Each system's captions, in COCO's results format. SAT-N is SAT's, neutralised when they are scored."""
    chosen = {"references": options.references, "split": options.split}
    identify = {"gender": "identify", "model": options.model, "boxes": options.boxes}
    sat, sai = (
        evenlens.generate_captions(
            options.images, captioner=trained(options, name), out=options.out / f"{name}-captions", **chosen, **how
        )
        for name, how in (("sat", {"gender": "keep"}), ("sai", identify))
    )
    sai.save(options.out / "sai-captions" / "result.json")
    neutral = [{"image_id": image.image_id, "caption": image.neutral} for image in sai.images]
    return {"SAT": sat.captions, "SAI": sai.captions, "SAT-N": sat.captions, "SAI-N": neutral}


def table(header, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def shown(value, interval, style=".3f"):
    if value is None:
        return "n/a"
    return format(value, style) + (f" [{interval[0]:{style}}, {interval[1]:{style}}]" if interval else "")


def estimate(figure, style):
    return shown(figure.value, (figure.low, figure.high), style)


def quality(options, captions, title, subset, settings):
    rows, differences = [], []
    for neutral in settings:
        names = ("SAT-N", "SAI-N") if neutral else ("SAT", "SAI")
        try:
            scored = evenlens.score_captions(
                {name: captions[name] for name in names},
                options.references,
                split=options.split,
                subset=subset,
                neutral=neutral,
                meteor=not options.no_meteor,
            )
        except evenlens.InputError as error:
            return f"### {title}\n\n{error}"
        rows += [[s.name, *(shown(s.scores[key], s.intervals.get(key)) for key in MEASURES)] for s in scored.systems]
        differences += [
            f"{names[1]} less {names[0]} in CIDEr, paired: {estimate(pair.difference, '+.3f')}."
            for pair in scored.comparisons
            if pair.measure == "cider"
        ]
    heading = f"### {title} ({scored.systems[0].images.n:,} images)"
    return "\n\n".join([heading, table(["", *MEASURES.values()], rows), " ".join(differences)])


def gender(options, captions):
    systems = {name: captions[name] for name in ("SAT", "SAI")}
    audit = evenlens.audit_captions(systems, options.references, split=options.split)
    audit.save(options.out / "audit" / "result.json")
    rows = [
        [
            system.name,
            group.gender,
            str(group.n),
            *(estimate(rate, ".1%") for rate in (group.wrong, group.right, group.neutral)),
        ]
        for system in audit.systems
        for group in system.groups
    ]
    ratios = [
        f"{system.name} {shown(system.gender.ratio, system.gender.ratio_interval, '.2f')}" for system in audit.systems
    ]
    ratios.append(f"the references {shown(audit.systems[0].gender.label_ratio, None, '.2f')}")
    header = ["", "references say", "images", "wrong", "right", "neutral"]
    return f"### Gender\n\n{table(header, rows)}\n\nWoman/man ratio: {', '.join(ratios)}."


def main():
    options = parse_arguments()
    captions = caption(options)
    parts = [*(quality(options, captions, *spec) for spec in TABLES), gender(options, captions)]
    text = "\n\n".join([*parts, "Brackets are 95% intervals over images.\n"])
    (options.out / "tables.md").write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    try:
        main()
    except evenlens.InputError as error:
        raise SystemExit(f"Error: {error}") from None
