# PostgreSQL, the web service and the analysis service. See docs/operations.md.
# Profiles: `https` adds Caddy with automatic certificates; `cluster` adds a Dask cluster.

x-candlelight: &candlelight
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  networks: [inside]

x-settings: &settings
  CANDLELIGHT_DATABASE_URL: postgresql://candlelight@database/candlelight
  PGPASSWORD: ${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD in .env}
  CANDLELIGHT_BASE_URL: ${CANDLELIGHT_BASE_URL:-http://127.0.0.1:8000}

services:
  database:
    image: postgres:17
    command: [postgres, -c, log_error_verbosity=terse]  # the details of an error quote the row
    restart: unless-stopped
    environment:
      POSTGRES_USER: candlelight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, candlelight]
      interval: 5s
      retries: 20

  web:
    <<: *candlelight
    command: [candlelight, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    environment:
      <<: *settings
      # Only this machine and the proxy can reach the port, so their X-Forwarded-For is believed.
      FORWARDED_ALLOW_IPS: "*"
      # Apart from the backups, which hold the tokens that it encrypts.
      CANDLELIGHT_KEY_FILE: /keys/candlelight.key
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["backups:/data", "keys:/keys"]
    networks: [inside, outside]
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *candlelight
    command: [candlelight, worker]
    environment:
      <<: *settings
      CANDLELIGHT_CLUSTER: ${CANDLELIGHT_CLUSTER:-}
    cpu_shares: 128  # an eighth of the default, so that participants come first
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: [CMD, candlelight, study, list]
      interval: 60s
      start_period: 60s

  proxy:
    profiles: [https]
    image: caddy:2
    restart: unless-stopped
    environment:
      CANDLELIGHT_DOMAIN: ${CANDLELIGHT_DOMAIN:-localhost}
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data", "./Caddyfile:/etc/caddy/Caddyfile:ro"]
    networks: [outside]
    depends_on:
      web: {condition: service_healthy}

  # Dask runs whatever it is sent, so it has no published port and no way out.
  scheduler:
    <<: *candlelight
    profiles: [cluster]
    command: [dask, scheduler, --port, "8786", --no-dashboard]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8786), 5)"]
      interval: 10s

  cluster-worker:
    <<: *candlelight
    profiles: [cluster]
    command: [dask, worker, "tcp://scheduler:8786", --nworkers, auto, --nthreads, "1", --no-dashboard]
    cpu_shares: 128
    depends_on:
      scheduler: {condition: service_healthy}

networks:
  inside: {internal: true}
  outside: {}

volumes:
  database: {}
  backups: {}
  keys: {}
  certificates: {}
