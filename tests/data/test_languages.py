import pytest
import wordfreq

from ontolink.data.graph import Entity, Graph, Kind, Name
from ontolink.data.languages import main_language, needs_multilingual
from ontolink.data.word_frequencies import zipf_frequencies


def terms(labels, kind=Kind.CONCEPT, language=""):
    return [Entity(f"{kind}:{text}", kind, (Name(text, language=language),)) for text in labels.split(", ")]


ENGLISH = {
    "eponyms": "Behçet disease, Guillain-Barré syndrome, Waldenström macroglobulinemia, Köhler disease, mumps, gout",
    "Greek letters": "α-actinin, β-catenin, γ-tubulin, NF-κB, TNF-α, IL-1β, δ, μ-opioid receptor",
    "German names": "Jürgen Müller, Uwe Schröder, Günther Krüger, Sabine Hoffmann, Jörg Schäfer, Anke Böhm",
    "Spanish names": "José García, María Rodríguez, Álvaro Muñoz, Pilar Jiménez, Juan de la Cruz, Inés Fernández",
    "French names": "François Dupont, Benoît Lefèvre, Mathilde Moreau, Thierry Rousseau, Hélène Girard, Loïc Besson",
    "Italian names": "Giuseppe Rossi, Francesca Bianchi, Luca Esposito, Chiara Colombo, Matteo Ricci, Giulia Conti",
    "Dutch names": "Pieter de Vries, Sanne Jansen, Maarten van der Berg, Femke Bakker, Joost Visser, Anouk Smit",
    "products": "Nescafé Dolce Gusto, Citroën Berlingo, Škoda Octavia, Häagen-Dazs, Nikon Coolpix, Lancôme Génifique",
    "drugs": "ibuprofen, metformin, atorvastatin, omeprazole, amlodipine, paracetamol, diclofenac, apixaban, ramipril",
    "taxa": "Quercus robur, Canis lupus, Rosa canina, Malus domestica, Salix alba, Pica pica, Olea europaea, Bufo bufo",
    "anatomy": "vena cava, corpus callosum, dura mater, fascia lata, medulla oblongata, tunica media, substantia nigra",
    "dishes": "crème brûlée, jalapeño, tiramisu, sauerkraut, paella, apple pie, gnocchi, crêpe, chorizo",
    "codes": "A1, B2, 17",
}
FOREIGN = {
    "de": [
        "Apfel, Birne, Tisch, Stuhl, Hammer, Computer",
        "Nierenstein, Heuschnupfen, Keuchhusten, Windpocken, Nasenbluten, Asthma",
        "Kunde, Rechnung, hatAdresse, Produkt, Name, Datum, Person",
    ],
    "es": ["manzana, pera, mesa, silla, perro, hotel", "Dolor De Cabeza, Fiebre, Asma, Diabetes, Gripe, Varicela"],
    "fr": ["pomme, poire, table, chaise, chien, orange", "client, commande, produit, facture, date, adresse, prix"],
    "it": ["mela, pera, tavolo, sedia, cane, formaggio", "cliente, ordine, prodotto, fattura, data, indirizzo"],
    "nl": ["appel, peer, tafel, stoel, hond, computer", "klant, bestelling, product, factuur, datum, adres"],
    "pl": ["jabłko, gruszka, stół, krzesło, pies"],
    "tr": ["elma, armut, masa, sandalye, köpek"],
    "unknown": ["яблоко, груша, стол", "苹果, 梨, 桌子", "μήλο, αχλάδι, τραπέζι", "सेब, मेज़, कुर्सी"],
}


@pytest.mark.parametrize("kind", ENGLISH)
def test_words_of_no_language_leave_a_list_english(kind):
    assert main_language(Graph(terms(ENGLISH[kind]))) == "en"


@pytest.mark.parametrize(("language", "labels"), [(tag, labels) for tag in FOREIGN for labels in FOREIGN[tag]])
def test_an_untagged_list_is_known_by_its_words(language, labels):
    assert main_language(Graph(terms(labels))) == language


def test_tags_count_before_words():
    assert main_language(Graph(terms("table, orange, client", language="fr"))) == "fr"
    assert main_language(Graph(terms(FOREIGN["de"][0], language="en"))) == "en"


def test_only_entities_that_can_match_count():
    classes = terms("fruit, furniture", Kind.CLASS)
    with_data = Graph(classes + terms(FOREIGN["de"][0] + ", Schrank, Kirsche, Pflaume", Kind.INSTANCE))
    assert not needs_multilingual(with_data, Graph(classes))
    assert needs_multilingual(with_data, Graph(classes + terms("apple, pear", Kind.INSTANCE)))


@pytest.mark.parametrize("size", ["small", "large"])
def test_frequencies_are_those_of_the_library(size):
    words = {"the", "harbour", "anchor"}
    expected = {word: wordfreq.zipf_frequency(word, "en", size) for word in words}
    assert zipf_frequencies(words | {"qzxv"}, "en", size) == pytest.approx(expected, abs=0.011)
