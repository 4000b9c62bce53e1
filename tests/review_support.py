"""A small project to review, and a curator who works the review page."""

import csv
import time
from pathlib import Path

from playwright.sync_api import expect

import ontolink

PATIENCE_MILLISECONDS = 20_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)

LONG_DEFINITION = "A hollow muscular organ that pumps the blood. " * 12 + "It never rests."
HEART_SYNONYMS = ", ".join(f'"cor {number}"' for number in range(13))
ORGANS_SOURCE = f"""
:partOf a owl:ObjectProperty ; rdfs:label "part of" .
:weight a owl:DatatypeProperty ; rdfs:label "weight" ; rdfs:domain :organ .
:organ a owl:Class ; rdfs:label "organ" .
:fluid a owl:Class ; rdfs:label "body fluid" ; owl:disjointWith :organ .
:MA_0000009 a owl:Class ; rdfs:label "heart" ; rdfs:subClassOf :organ ; skos:definition "{LONG_DEFINITION}" ;
    skos:altLabel {HEART_SYNONYMS}, "ticker" .
:valve a owl:Class ; rdfs:label "heart valve" ;
    rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :MA_0000009 ] .
:rib1 a owl:Class ; rdfs:label "rib 1" ; rdfs:subClassOf :organ .
:gut a owl:Class ; rdfs:label "gut" ; rdfs:subClassOf :organ .
:liver a owl:Class ; rdfs:label "liver" ; rdfs:subClassOf :organ .
:lung a owl:Class ; rdfs:label "lung" ; rdfs:subClassOf :organ .
:redMarrow a owl:Class ; rdfs:label "marrow" ; rdfs:subClassOf :fluid .
:tail a owl:Class ; rdfs:label "tail vein" .
"""
ORGANS_TARGET = """
:mass a owl:DatatypeProperty ; rdfs:label "intestine weight" ; rdfs:domain :organ .
:organ a owl:Class ; rdfs:label "organ" .
:heart a owl:Class ; rdfs:label "heart" ; rdfs:subClassOf :organ .
:valve a owl:Class ; rdfs:label "cardiac valve" .
:rib2 a owl:Class ; rdfs:label "rib 2" ; rdfs:subClassOf :organ .
:rib3 a owl:Class ; rdfs:label "rib 3" ; rdfs:subClassOf :organ .
:rib4 a owl:Class ; rdfs:label "rib 4" ; rdfs:subClassOf :organ .
:colon a owl:Class ; rdfs:label "colon" ; skos:altLabel "large intestine" ; rdfs:subClassOf :organ .
:intestine a owl:Class ; rdfs:label "intestine" ; skos:definition "The bowel." ; rdfs:subClassOf :organ .
:liver a owl:Class ; rdfs:label "liver" ; rdfs:subClassOf :organ .
:lung a owl:Class ; rdfs:label "lung" ; rdfs:subClassOf :organ .
:redMarrow a owl:Class ; rdfs:label "marrow" ; rdfs:subClassOf :organ .
:vein a owl:Class ; rdfs:label "portal vein" .
"""
# The lungs are left out, and the marrows conflict. The whisker has left the source.
ORGANS_ALIGNMENT = """\
#curie_map:
#  m: http://a.example/
#  h: http://b.example/
#license: https://creativecommons.org/licenses/by/4.0/
#mapping_set_id: http://example.org/organs
#mapping_tool: another tool
#creator_label:
#- Anatomy group
subject_id|predicate_id|predicate_modifier|object_id|mapping_justification|confidence|comment|batch
m:organ|skos:exactMatch||h:organ|semapv:LexicalMatching|0.9||7
m:MA_0000009|skos:exactMatch||h:heart|semapv:LexicalMatching|0.9||7
m:valve|skos:exactMatch||h:valve|semapv:LexicalMatching|0.2|"said ""maybe"" twice"|7
m:rib1|skos:exactMatch||h:rib2|semapv:LexicalMatching|0.6||8
m:liver|owl:equivalentClass||h:liver|semapv:LexicalMatching|||8
m:liver|owl:equivalentClass||h:liver|semapv:LogicalReasoning|||9
m:gut|skos:narrowMatch||h:colon|semapv:LexicalMatching|0.5||8
m:lung|skos:exactMatch|Not|h:liver|semapv:ManualMappingCuration|||8
m:whisker|skos:exactMatch||h:vein|semapv:LexicalMatching|0.4||8
""".replace("|", "\t")


def sssom_rows(path):
    """Return the filled cells of each row, read without ontolink."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t")
        return [{column: cell for column, cell in row.items() if cell} for row in rows]


def statements(path):
    """Return each pair as text, such as "rib1 = rib2"."""
    cells = ontolink.read_alignment(path)
    return {f"{cell.source.split('/')[-1]} {cell.relation} {cell.target.split('/')[-1]}".strip() for cell in cells}


class Curator:
    def __init__(self, page, folder, downloads):
        self.page, self.folder, self.downloads = page, folder, downloads

    def open(self, address):
        self.page.goto(address.as_uri() if isinstance(address, Path) else address)
        return self.ready()

    def ready(self):
        self.page.wait_for_selector("body:not([aria-busy=true])")
        return self

    def saved(self):
        self.sees("#saving", "Saved in")
        return self

    def reload(self):
        self.saved().page.reload()
        return self.ready()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def find(self, words, *keys):
        self.page.fill("#search", words)
        self.press("Enter", *keys)

    def type(self, text, *keys):
        self.page.keyboard.type(text)
        self.press(*keys)

    def click(self, selector):
        """Press a button by keyboard. In Firefox that works only in the newest tab."""
        if self.page is self.page.context.pages[-1]:
            self.page.press(selector, "Enter")
        else:
            self.page.click(selector)

    def answer(self, label):
        self.click(f"button:text('{label}')")

    def text(self, selector):
        return self.page.text_content(selector)

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def rows(self):
        """Return each listed row as its source, confidence, target and state."""
        script = "rows => rows.map(row => [...row.children].map(cell => cell.textContent))"
        return [tuple(row) for row in self.page.eval_on_selector_all(".row", script)]

    def states(self):
        return {(source, target): state for source, _, target, state in self.rows()}

    def _complete_downloads(self):
        files = list(self.downloads.iterdir())
        is_running = any(file.suffix in (".part", ".crdownload") for file in files)
        return [] if is_running else [file for file in files if file.stat().st_size]

    def download(self, what):
        self.click("#open-files")
        self.click(f"#export-{what}")
        # Playwright does not report Firefox's downloads, so the folder is watched.
        deadline = time.monotonic() + PATIENCE_MILLISECONDS / 1000
        while not (files := self._complete_downloads()):
            assert time.monotonic() < deadline, "nothing was downloaded"
            self.page.wait_for_timeout(20)
        path = files[0].replace(self.folder / f"downloaded-{what}.tsv")
        self.click("#files .close")
        self.page.focus("#list")
        return path

    def decisions(self):
        return statements(self.download("decisions"))

    def load(self, path):
        self.page.set_input_files("#load", path)
