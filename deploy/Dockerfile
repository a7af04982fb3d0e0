# Build it from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source \
    && rm -rf /source \
    && useradd --system --uid 10001 leaderboard \
    && install -d -o leaderboard /data

USER 10001
ENV LEADERBOARD_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["humaneval-leaderboard"]
CMD ["serve", "--host", "0.0.0.0"]
