# The MELT submission. Build it with docker/build.py, which prepares the context: the package, its exported models,
# the user's files, and the command that names them.
ARG BASE_IMAGE=docker.io/library/python:3.12-slim
FROM ${BASE_IMAGE}

COPY requirements.txt /opt/requirements.txt
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --only-binary :all: -r /opt/requirements.txt
COPY ontolink /opt/ontolink
RUN /opt/venv/bin/python -m compileall -q /opt/ontolink/packages

ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/opt/ontolink/packages ONTOLINK_CACHE=/opt/ontolink/exports
USER 10001:10001
WORKDIR /tmp
EXPOSE 8080
CMD ["sh", "/opt/ontolink/serve.sh"]
