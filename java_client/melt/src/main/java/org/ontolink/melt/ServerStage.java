package org.ontolink.melt;

import de.uni_mannheim.informatik.dws.melt.matching_jena.MatcherYAAAJena;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Alignment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.jena.ontology.OntModel;
import org.ontolink.client.Cell;
import org.ontolink.client.OntolinkException;
import org.ontolink.client.StageCall;

/** A MELT component that runs one stage on the server. {@link Ontolink} makes them. */
public final class ServerStage extends MatcherYAAAJena {
    private final Ontolink session;
    private final String stage;
    private final boolean needsGraphs;
    private final Map<String, Object> ownParameters = new HashMap<>();
    private String model;

    ServerStage(Ontolink session, String stage, boolean needsGraphs) {
        this.session = session;
        this.stage = stage;
        this.needsGraphs = needsGraphs;
    }

    /** Uses a model folder, given as an absolute path, or a Hugging Face name. It needs a loopback server. */
    public ServerStage withModel(String name) {
        model = name;
        return this;
    }

    /** Sets a parameter for this stage alone: threshold, cardinality, broader, preset or inputAlignment. */
    public ServerStage with(String parameter, Object value) {
        ownParameters.put("ontolink." + parameter, value);
        return this;
    }

    @Override
    public Alignment match(OntModel source, OntModel target, Alignment input, Properties properties)
            throws OntolinkException {
        Alignment given = input == null ? new Alignment() : input;
        StageCall call = new StageCall(stage)
                .alignment(Cells.of(given), Collections.emptyList())
                .parameters(parameters(properties))
                .model(model);
        StageCall reply = needsGraphs
                ? session.uploads.withGraphs(source, target, (left, right) -> session.client.run(call.graphs(left, right)))
                : session.client.run(call);
        List<Cell> cells = new ArrayList<>(reply.getCells());
        cells.addAll(reply.getSetAside());
        return Cells.toAlignment(cells, given);
    }

    /** Other components keep arbitrary objects among the properties; only plain values can be sent. */
    private Map<String, Object> parameters(Properties properties) {
        Map<String, Object> values = new HashMap<>();
        if (properties != null) {
            properties.forEach((key, value) -> {
                if (value instanceof Collection && key.toString().endsWith("InstanceTypes")) {
                    values.put(key.toString(), ((Collection<?>) value).stream().map(String::valueOf).toArray());
                } else if (value instanceof String || value instanceof Boolean || value instanceof Number) {
                    values.put(key.toString(), value.toString());
                }
            });
        }
        values.putAll(ownParameters);
        return values;
    }
}
