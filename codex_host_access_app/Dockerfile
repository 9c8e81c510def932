# The service has no dependencies and no build: Node runs the files in service/ as they are. nsenter is in the base.
ARG NODE_IMAGE=docker.io/library/node:24.16.0-trixie-slim

FROM ${NODE_IMAGE} AS host-access
COPY service /opt/codex-host-access
RUN echo '{"type": "module"}' >/opt/codex-host-access/package.json && nsenter --version

ARG BUILD_VERSION
ARG BUILD_ARCH
LABEL io.hass.type=app io.hass.version=${BUILD_VERSION} io.hass.arch=${BUILD_ARCH}
ENTRYPOINT ["node", "/opt/codex-host-access/main.ts"]
CMD []
