# No container is privileged, runs as root or has a capability, other than the two servers' own.
# Put the four variables that are marked with ? in deploy/.env, and any other setting in
# deploy/settings.env.
name: leaderboard

x-settings: &settings
  DATABASE_URL: postgresql://leaderboard:${POSTGRES_PASSWORD:?}@postgres/leaderboard
  CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
  LEADERBOARD_URL: ${LEADERBOARD_URL:?}

# `environment` wins over `env_file`. So the web's secrets are blanked here for the other services,
# and are not named at all for the web, which reads them from .env or settings.env.
x-worker-settings: &worker-settings
  <<: *settings
  LEADERBOARD_SECRET_KEY: ""
  LEADERBOARD_EMAIL_URL: ""
  LEADERBOARD_SSO_GITHUB_SECRET: ""
  LEADERBOARD_SSO_GOOGLE_SECRET: ""
  LEADERBOARD_SSO_OIDC_SECRET: ""

x-web-settings: &web-settings
  <<: *settings
  LEADERBOARD_SECRET_KEY: ${LEADERBOARD_SECRET_KEY:?}

x-web-files: &web-files [{path: .env, required: false}, {path: settings.env, required: false}]

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile
  target: python
  args:
    BASE_IMAGE: ${BASE_IMAGE:-python:3.11-slim-bookworm}

x-site: &site
  build: *build
  environment: *worker-settings
  env_file: [{path: settings.env, required: false}]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true
  tmpfs: [/tmp]
  init: true
  restart: unless-stopped
  depends_on:
    prepare: {condition: service_completed_successfully}

services:
  prepare:
    <<: *site
    command: [prepare]
    environment: *web-settings
    env_file: *web-files
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  web:
    <<: *site
    command: [web, --host, 0.0.0.0]
    environment: *web-settings
    env_file: *web-files
    ports: ["127.0.0.1:${WEB_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]

  worker:
    <<: *site
    build:
      <<: *build
      target: ${WORKER_TARGET:-python}
    command: [worker]
    pids_limit: 4096
    # So that its packages are installed once.
    volumes: ["worker:/data"]
    # What bubblewrap needs: its calls, a /proc with nothing mounted over it, and leave to mount.
    security_opt:
      - no-new-privileges:true
      - seccomp=./worker-seccomp.json
      - systempaths=unconfined
      - apparmor=unconfined

  # It alone gets the providers' keys.
  run-worker:
    <<: *site
    command: [run_worker]
    env_file: [{path: settings.env, required: false}, {path: providers.env, required: false}]

  sweeper:
    <<: *site
    command: [sweeper]

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:15}
    environment:
      POSTGRES_USER: leaderboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, leaderboard]
      interval: 3s
      retries: 20
    restart: unless-stopped

  redis:
    image: ${REDIS_IMAGE:-redis:7}
    # Nothing in it needs keeping: the sweeper calls the workers again.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    restart: unless-stopped

volumes:
  postgres:
  worker:
