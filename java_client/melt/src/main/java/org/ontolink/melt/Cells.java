package org.ontolink.melt;

import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Alignment;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Correspondence;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.CorrespondenceRelation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ontolink.client.Cell;

/** Converts between MELT's correspondences and the client's cells. */
final class Cells {
    private static final String PREFIX = "http://melt.dws.uni-mannheim.de/configuration#";
    private static final String SUFFIX = "_confidence";
    private static final String SET_ASIDE = "SetAside";

    private Cells() {}

    static List<Cell> of(Alignment alignment) {
        List<Cell> cells = new ArrayList<>();
        for (Correspondence c : alignment) {
            Cell cell = new Cell(c.getEntityOne(), c.getEntityTwo(), c.getConfidence(), c.getRelation().toString());
            cells.add(cell.withEvidence(confidences(c)));
        }
        return cells;
    }

    /** MELT 3.3 reads every extension from a file as a String, and then fails when it is used as a Double. */
    private static Map<String, Double> confidences(Correspondence correspondence) {
        Map<String, Double> scores = new HashMap<>();
        extensions(correspondence).forEach((key, value) -> {
            if (key.startsWith(PREFIX) && key.endsWith(SUFFIX) && String.valueOf(value).matches("-?\\d+(\\.\\d+)?([eE]-?\\d+)?")) {
                scores.put(key.substring(PREFIX.length(), key.length() - SUFFIX.length()), Double.valueOf(value.toString()));
            }
        });
        return scores;
    }

    private static Map<String, Object> extensions(Correspondence correspondence) {
        return correspondence.getExtensions() == null ? Collections.emptyMap() : correspondence.getExtensions();
    }

    /** Builds an alignment, carrying over the extensions that each pair had in the input. */
    static Alignment toAlignment(List<Cell> cells, Alignment input) {
        Alignment result = new Alignment(input, false);
        for (Cell cell : cells) {
            CorrespondenceRelation relation = CorrespondenceRelation.parse(cell.getRelation());
            Correspondence made = new Correspondence(cell.getSource(), cell.getTarget(), cell.getConfidence(), relation);
            Correspondence before = input.getCorrespondence(cell.getSource(), cell.getTarget(), relation);
            if (before != null) {
                extensions(before).forEach((key, value) -> {
                    // Only the reply says whether a pair is still set aside.
                    if (!key.equals(PREFIX + SET_ASIDE + SUFFIX)) {
                        made.addExtensionValue(key, value);
                    }
                });
            }
            cell.getEvidence().forEach(made::addAdditionalConfidence);
            result.add(made);
        }
        return result;
    }
}
