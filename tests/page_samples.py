"""A page of each kind. Each holds ALT wherever alt text may stand, and PROSE where it may not."""

import json

ALT, PROSE = "A man waves", "The man said he would resign"
IMG = f'<img src="a.jpg" alt="{ALT}">'
WORDPRESS = f"""<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<item><title>{PROSE}</title><wp:attachment_url>https://example.org/a.jpg</wp:attachment_url>
<wp:postmeta><wp:meta_key><![CDATA[_wp_attachment_image_alt]]></wp:meta_key>
<wp:meta_value><![CDATA[{ALT}]]></wp:meta_value></wp:postmeta></item>
<item><content:encoded><![CDATA[<p>{PROSE}</p>
{IMG}]]></content:encoded></item>
<item><description>&lt;p&gt;{PROSE}&lt;/p&gt;&lt;img alt=&quot;{ALT}&quot;&gt;</description></item>
</channel></rss>
"""
DOUBLED = IMG.replace('"', '""')
PAGES = {
    "page.html": f"""<!doctype html><html lang="en-GB"><title>{PROSE}</title>
<meta property="og:image:alt" content="{ALT}"><p title="{PROSE}">Café &amp; {PROSE}</p>
<IMG SRC=a.jpg
     ALT='{ALT}'> <svg role="img" aria-label="{ALT}"></svg><a aria-label="{PROSE}"></a>
<!-- <img alt="{PROSE}"> --><script>let a = '<img alt="{PROSE}">'</script>
<pre><code>&lt;img alt="{PROSE}"&gt;</code></pre>
""",
    "page.jinja": f"""{{# <img alt="{PROSE}"> #}}{{% if a > "b" %}}<img src="{{{{ u("a") }}}}" alt="{ALT}">{{% endif %}}
<img alt="{{{{ man.name }}}}">{{{{ picture("a.jpg", alt="{ALT}", title="{PROSE}") }}}}
""",
    "page.liquid": f"""{{% comment %}}<img alt="{PROSE}">{{% endcomment %}}
{{% include figure.html src="a.jpg" alt="{ALT}" caption="{PROSE}" %}}{{{{ hero | image_tag: alt: '{ALT}' }}}}
""",
    "hugo.md": f"""+++
title = "{PROSE}"
[cover]
alt = "{ALT}"
+++
{{{{< figure src="a.jpg" alt="{ALT}" title="{PROSE}" >}}}} {{{{</* figure alt="{PROSE}" */>}}}}
{{{{ partial "photo" (dict "title" "{PROSE}" "alt" "{ALT}") }}}}
""",
    "page.vue": f"""<template><img :src="man" alt="{ALT}"><img :alt="who === 'man' ? '{ALT}' : t('man')"></template>
<script>const title = "{PROSE}"</script>
""",
    "page.jsx": f"""// <img alt="{PROSE}" />
export const Page = () => <p title="{PROSE}">{PROSE}<img alt="{ALT}" /><Image alt={{'{ALT}'}} /><img alt={{man}} /></p>;
""",
    "page.ts": f"""img.alt = "{ALT}"; img.title = "{PROSE}"; const page = `<p>{PROSE}</p>{IMG}`
function show({{alt = "{ALT}"}}, altKey: string = "{PROSE}") {{}}
""",
    "data.toml": f'# alt = "{PROSE}"\n[hero]\nbio = """{PROSE}"""  # it\'s\nalt = "{ALT}"\nalt2 = """\n{ALT}"""\n',
    "page.mdx": f"""import A from './man.js'

export const meta = {{title: "{PROSE}",
  cover: {{alt: "{ALT}"}}}}

{PROSE} <Figure size={{{{a: 1 > 2}}}} alt="{ALT}" /> {{/* ![{PROSE}](a.jpg) */}}

![{ALT}](a.jpg)
""",
    "page.md": f"""---
title: {PROSE}
image_alt: {ALT}
---
{PROSE} ![{ALT}](man.jpg "{PROSE}") [{PROSE}](man.html) `![{PROSE}](a.jpg)` <!-- ![{PROSE}](a.jpg) -->

> [![{ALT}][man]](man.html) {IMG}

```html
<img alt="{PROSE}">
```

    ![{PROSE}](a.jpg)

[man]: man.jpg
""",
    "renamed.txt": f"{PROSE}\n\n![{ALT}](a.jpg)\n",
    "export.xml": WORDPRESS,
    "posts.csv": f'id,description,body\n1,{PROSE},"<p>{PROSE}</p>\n{DOUBLED}\n"\n2,x,<p>{PROSE}</p>\n',
    "shop.csv": f"Handle,Body (HTML),Image Src,Image Alt Text\nh,<p>{PROSE}</p>,a.jpg,{ALT}\nh,,,\nh,,a.jpg,{ALT}\n",
    "media.csv": f"ID;Caption;Description;Alt Text\n1;{PROSE};{PROSE};{ALT}\n",
    "exiftool.json": json.dumps([{"SourceFile": "a.jpg", "Description": PROSE, "AltTextAccessibility": ALT}], indent=1),
    "cms.json": json.dumps(
        {"posts": [{"title": PROSE, "hero": {"url": "a.jpg", "altText": ALT}, "html": IMG}]}, indent=1
    ),
    "deep.jsonl": json.dumps({"id": 1, "description": PROSE, "image": {"alt": ALT}}) + "\n",
    "data.yaml": f"# alt: {PROSE}\nbio: {PROSE}\nphotos:\n  - alt: {ALT}\n  - alt: '{ALT}'\n  - alt: >\n      {ALT}\n",
}
