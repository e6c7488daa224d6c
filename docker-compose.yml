# docs/deployment.md walks through this file.
name: cuaderno

x-cuaderno: &cuaderno
  build:
    context: .
    args:
      EDITION: ${CUADERNO_EDITION:-full}
  init: true
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  volumes:
    - models:/models

x-settings: &settings
  CUADERNO_DATABASE_URL: postgresql://cuaderno@postgres/cuaderno
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
  CUADERNO_EMBEDDER:
  CUADERNO_EMBEDDER_SECONDS:
  CUADERNO_QUERY_PREFIX:
  CUADERNO_DOCUMENT_PREFIX:
  CUADERNO_NLI:
  CUADERNO_JUDGE:
  OPENAI_API_KEY:
  OPENAI_BASE_URL:
  ANTHROPIC_API_KEY:

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 1gb
    # By default, an error logs the failed statement, and with it users' text.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: cuaderno
      POSTGRES_PASSWORD: *password
    volumes:
      - data:/var/lib/postgresql
    healthcheck:
      # Over TCP, which the image's temporary server for initialising doesn't listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, cuaderno]
      interval: 5s
      retries: 24

  server:
    <<: *cuaderno
    command: [cuaderno, serve, --host, 0.0.0.0, --port, "8000", --metrics-port, "9100"]
    environment: *settings
    ports:
      - ${CUADERNO_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 10m # The first start downloads the embedder.

  worker:
    <<: *cuaderno
    command:
      [cuaderno, worker, --agent, "magallanes=cuaderno.magallanes.service:factory", --host, 0.0.0.0, --metrics-port, "9101"]
    environment:
      <<: *settings
      MAGALLANES_PAUSE: ${MAGALLANES_PAUSE:-2}
      MAGALLANES_MODEL:
    stop_grace_period: 2m # Time to end the step in flight.
    healthcheck:
      test:
        [CMD, python, -c, "import urllib.request as r; assert b'database_up 1' in r.urlopen('http://127.0.0.1:9101').read()"]
      interval: 10s
      start_period: 1m

volumes:
  data:
  models:
