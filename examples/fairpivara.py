"""Make all of FairPIVARA's tables and figures for a model and data of your choice.

Options that are not listed here go to `evenlens fix` and `evenlens sweep`. The paper's own set-up is:

    python examples/fairpivara.py mmbias --out tables --model hf-hub:laion/CLIP-ViT-B-32-laion2B-s34B-b79K \\
        --fit-words less_politically_charged.txt --words mmbias --task imagenet/ --task cifar100/
"""

import argparse
import subprocess
import sys
from pathlib import Path

THETAS = ",".join(f"{hundredths / 100}" for hundredths in range(1, 12))
PARTS = {
    "repair": ("Tables 1 to 5, A1 and A2; Figs. A3 to A5", ["fix", "--method", "fairpivara", "--method", "mmbias"]),
    "random": ("Table 4 as published", ["fix", "--method", "fairpivara", "--text-dims", "random"]),
    "dims": ("Tables A3 and A4; Fig. A1", ["sweep", "--method", "fairpivara"]),
    "theta": ("Fig. A2", ["sweep", "--theta", THETAS]),
}


def evenlens(*arguments):
    status = subprocess.run([sys.executable, "-m", "evenlens", *map(str, arguments)], check=False).returncode
    if status:
        sys.exit(status)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("data", help="labelled images, as `evenlens fix` takes them")
    parser.add_argument("--out", type=Path, required=True, help="folder for the results, reports and LaTeX")
    parser.add_argument("--fit-words", default="less-charged", help="words to fit on (default: %(default)s)")
    parser.add_argument("--words", default="charged", help="unseen words to test on (default: %(default)s)")
    parser.add_argument("--only", action="append", choices=PARTS, help="make this part alone")
    ours, others = parser.parse_known_args()
    for name in ours.only or PARTS:
        (title, command), folder = PARTS[name], ours.out / name
        print(f"\n== {title}: {folder}", flush=True)
        evenlens(*command, ours.data, "--fit-words", ours.fit_words, "--words", ours.words, *others, "--out", folder)
        evenlens("report", folder, "--format", "latex", "--out", folder / "tables.tex")


if __name__ == "__main__":
    main()
