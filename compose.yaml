# A site for many learners. docs/deployment.md says how to start it.
name: srsweb

x-srsweb: &srsweb
  build: .
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    SRSWEB_BASE_URL: https://${SRSWEB_HOST:?Set SRSWEB_HOST in .env}
    SRSWEB_LOG_LEVEL: INFO
    DATABASE_URL: postgres://srsweb:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/srsweb
    CELERY_BROKER_URL: redis://broker/0
  depends_on:
    migrate: {condition: service_completed_successfully}
    broker: {condition: service_started}

services:
  migrate:
    <<: *srsweb
    command: srsweb migrate
    restart: "no"
    depends_on:
      database: {condition: service_healthy}
  web:
    <<: *srsweb
    command: gunicorn -c python:srsweb.gunicorn --bind 0.0.0.0:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/healthz')"]
  worker:
    <<: *srsweb
    command: celery -A srsweb worker -Q default --concurrency 4
  heavy-worker:
    <<: *srsweb
    command: celery -A srsweb worker -Q heavy --concurrency 2
  beat:
    <<: *srsweb
    command: celery -A srsweb beat

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: srsweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U srsweb
      interval: 5s
      retries: 20
  broker:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # Jobs are rows in the database, and are sent again.
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${SRSWEB_HOST} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

volumes:
  data:
  database:
  certificates:
