package org.ontolink.melt;

import java.net.HttpURLConnection;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.jena.ontology.OntModel;
import org.apache.jena.rdf.listeners.ChangedListener;
import org.apache.jena.riot.Lang;
import org.apache.jena.riot.RDFDataMgr;
import org.ontolink.client.OntolinkClient;
import org.ontolink.client.OntolinkException;

/** Sends each ontology once, and again only if it changed or the server dropped it. */
final class Uploads {
    interface Request<T> {
        T send(String sourceId, String targetId) throws OntolinkException;
    }

    private static final class Upload extends ChangedListener {
        String id;
    }

    private final OntolinkClient client;
    private final Map<OntModel, Upload> uploads = new WeakHashMap<>();
    private int count;

    Uploads(OntolinkClient client) {
        this.client = client;
    }

    <T> T withGraphs(OntModel source, OntModel target, Request<T> request) throws OntolinkException {
        try {
            return request.send(idOf(source, false), idOf(target, false));
        } catch (OntolinkException failure) {
            if (failure.getStatus() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw failure;
            }
            return request.send(idOf(source, true), idOf(target, true));
        }
    }

    synchronized int count() {
        return count;
    }

    private synchronized String idOf(OntModel model, boolean afresh) throws OntolinkException {
        Upload upload = uploads.get(model);
        if (upload == null) {
            upload = new Upload();
            model.getBaseModel().register(upload);
            uploads.put(model, upload);
        }
        if (upload.hasChanged() || afresh || upload.id == null) {
            upload.id = null;
            upload.id = client.upload(output -> RDFDataMgr.write(output, model.getBaseModel(), Lang.NTRIPLES));
            count++;
        }
        return upload.id;
    }
}
