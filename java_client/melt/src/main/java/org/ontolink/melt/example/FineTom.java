package org.ontolink.melt.example;

import de.uni_mannheim.informatik.dws.melt.matching_jena.MatcherPipelineYAAAJenaConstructor;
import de.uni_mannheim.informatik.dws.melt.matching_jena.MatcherYAAAJena;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Alignment;
import java.util.Properties;
import org.apache.jena.ontology.OntModel;
import org.apache.jena.ontology.OntModelSpec;
import org.apache.jena.rdf.model.ModelFactory;
import org.apache.jena.riot.RDFDataMgr;
import org.ontolink.melt.Ontolink;

/** Composes Fine-TOM's matching pipeline from single stages. Its arguments are two ontology files. */
public final class FineTom {
    private FineTom() {}

    /** Returns the paper's pipeline. */
    public static MatcherYAAAJena pipeline(Ontolink ontolink) {
        return new MatcherPipelineYAAAJenaConstructor(
                ontolink.wordOverlapMatcher(),
                ontolink.splitter(),
                ontolink.albertFilter(),
                ontolink.confidenceFilter(0.8),
                ontolink.merger(),
                ontolink.extractor());
    }

    /** Reads an ontology without fetching its imports. */
    public static OntModel read(String file) {
        OntModel model = ModelFactory.createOntologyModel(OntModelSpec.OWL_DL_MEM);
        model.getDocumentManager().setProcessImports(false);
        RDFDataMgr.read(model, file);
        return model;
    }

    public static void main(String[] files) throws Exception {
        try (Ontolink ontolink = Ontolink.start("--preset", "fine-tom")) {
            Alignment result = pipeline(ontolink).match(read(files[0]), read(files[1]), new Alignment(), new Properties());
            System.out.println(result.serialize());
        }
    }
}
