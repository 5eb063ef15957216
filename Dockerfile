FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/candlelight && /opt/candlelight/bin/pip install --no-cache-dir "/source[postgres,cluster,bayes]"

FROM python:3.12-slim
# Charts need a font to measure and draw their text.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-liberation fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home candlelight \
    && install -d -o candlelight /data \
    && install -d -o candlelight -m 700 /keys
COPY --from=build /opt/candlelight /opt/candlelight
ENV PATH=/opt/candlelight/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["candlelight", "serve", "--host", "0.0.0.0"]
