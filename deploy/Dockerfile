# Build it from the project's root: docker build -f deploy/Dockerfile .
# With `--target languages`, it also judges C++, Go, Java and JavaScript.

# Any Debian 12 with Python 3.11 and its venv module will do.
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS site
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/leaderboard \
    && useradd --system --uid 10001 leaderboard \
    && install -d -o leaderboard /data
ENV PATH=/opt/leaderboard/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin LEADERBOARD_HOME=/data
COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source && rm -rf /source
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["humaneval-leaderboard"]
CMD ["serve", "--host", "0.0.0.0"]

FROM site AS languages
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ libboost-dev libssl-dev \
        golang-go golang-github-stretchr-testify-dev default-jdk-headless nodejs \
    && rm -rf /var/lib/apt/lists/*
USER 10001

FROM site AS python
USER 10001
