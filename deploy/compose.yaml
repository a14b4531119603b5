# A cluster on one machine. After deploy/build-image:
#
#   docker compose -f deploy/compose.yaml up -d --scale shard=3
#   docker compose -f deploy/compose.yaml exec shard orrery ctl token
name: orrery

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: orrery
      # Only the shards can reach it.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-orrery}
    volumes: [world:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, orrery]
      interval: 1s
      retries: 60
    restart: unless-stopped

  shard:
    image: ${ORRERY_IMAGE:-orrery:0.1.0}
    command: [serve, frontier, --upgrade, --threads=1]
    environment:
      ORRERY_STORE: postgres://orrery@postgres/orrery
      PGPASSWORD: ${POSTGRES_PASSWORD:-orrery}
      ORRERY_LISTEN: 0.0.0.0:7700
      # Metrics need no token, so only other containers can reach them.
      ORRERY_METRICS_LISTEN: 0.0.0.0:7702
      ORRERY_STORED_SECRET: "true"
      OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
    # `docker compose ps` shows which each shard has got. Any of them serves the whole galaxy.
    ports: ["127.0.0.1:7700-7719:7700", "127.0.0.1:7700-7719:7700/udp"]
    deploy: { replicas: 3 }
    depends_on: { postgres: { condition: service_healthy } }
    read_only: true
    cap_drop: [ALL]
    # A drain gives up after 25 s.
    stop_grace_period: 40s
    restart: unless-stopped

volumes:
  world:
