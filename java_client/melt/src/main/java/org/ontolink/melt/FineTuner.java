package org.ontolink.melt;

import de.uni_mannheim.informatik.dws.melt.matching_jena.MatcherYAAAJena;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Alignment;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.jena.ontology.OntModel;
import org.ontolink.client.OntolinkException;
import org.ontolink.client.TrainingExamples;

/** Fine-TOM's training pipeline: {@link #match} gathers examples, over any number of tasks; {@link #train} trains. */
public final class FineTuner extends MatcherYAAAJena {
    private final Ontolink session;
    private final double fraction;
    private final TrainingExamples examples = new TrainingExamples();

    FineTuner(Ontolink session, double fraction) {
        this.session = session;
        this.fraction = fraction;
    }

    /** Takes the input alignment as the reference, and returns it unchanged. */
    @Override
    public Alignment match(OntModel source, OntModel target, Alignment reference, Properties properties)
            throws OntolinkException {
        examples.addAll(session.uploads.withGraphs(
                source, target, (left, right) -> session.client.drawExamples(left, right, Cells.of(reference), fraction)));
        return reference;
    }

    /** Trains with settings such as "epochs", which may be none, and returns a classifier filter with the new model. */
    public ServerStage train(Path folder, Map<String, ?> settings) throws OntolinkException {
        return train(folder, settings, false);
    }

    /** Trains; with {@code overwrite}, it replaces a model that the folder already holds, which is refused otherwise. */
    public ServerStage train(Path folder, Map<String, ?> settings, boolean overwrite) throws OntolinkException {
        session.client.trainClassifier(examples, folder, settings, overwrite);
        return session.albertFilter().withModel(folder.toAbsolutePath().toString());
    }
}
