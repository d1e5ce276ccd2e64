"""How many paragraphs `rewrite` does in a second, beside a plain replacement of words.

Give the folder of long descriptions to time real ones: python benchmarks/rewriting.py ../shared/data/long_captions
"""

import json
import re
import sys
from pathlib import Path

from harness import Row, seconds, show

from evenlens import rewrite
from evenlens.text.language import language

_PARAGRAPH = (
    "The image shows a woman in a yellow raincoat waiting at tram stop {}. She is holding a paper map in her left hand "
    "and appears to be checking it against the timetable behind her. A suitcase stands at her feet. Further along the "
    "platform, a bench and two bicycles are wet from the rain, and a row of brick houses fills the background. The "
    "light is flat and grey, which suggests a late afternoon in autumn."
)
_PORTUGUESE = (
    "A imagem mostra um homem de capa amarela parado no ponto {}. Ele segura um mapa de papel na mão esquerda e parece "
    "concentrado na tabela de horários atrás dele. Há uma mala a seus pés. Mais adiante na plataforma, um banco e duas "
    "bicicletas estão molhados pela chuva, e uma fileira de casas de tijolo ocupa o fundo. A luz é fraca e cinzenta, o "
    "que sugere um fim de tarde de outono."
)


def row(work: str, texts: list[str], target: int | None, lang: str = "en") -> Row:
    lexicon = language(lang).lexicon

    def replace(word: re.Match[str]) -> str:
        return lexicon[word[0]].neutral if word[0] in lexicon else word[0]

    ours = len(texts) / seconds(lambda: [rewrite(text, lang) for text in texts])
    plain = len(texts) / seconds(lambda: [re.sub(r"\w+", replace, text) for text in texts])
    met = ours >= target if target else None
    baseline = f"word for word: {plain:,.0f} a second"
    return Row(work, f"{ours:,.0f} a second", baseline, f"{plain / ours:.0f}× the time", f"{target or ''}", met)


def run(folder: Path | None = None) -> list[Row]:
    if folder is None:
        return [
            row("rewrite, made-up paragraphs", [_PARAGRAPH.format(n) for n in range(1000)], 1000),
            row("rewrite, the same in Portuguese", [_PORTUGUESE.format(n) for n in range(1000)], 1000, "pt"),
        ]
    lines = [line for path in sorted(folder.glob("*.jsonl")) for line in path.read_text(encoding="utf-8").splitlines()]
    texts = [json.loads(line)["caption"] for line in lines]
    changed = [text for text in texts if rewrite(text).changes]
    return [
        row(f"rewrite, {len(texts):,} long descriptions", texts, 1000),
        row(f"rewrite, the {len(changed):,} that it changes", changed, None),
    ]


if __name__ == "__main__":
    show(run(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
