FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
# For example: --build-arg EXTRAS="--extra neural"
ARG EXTRAS=""
RUN UV_PROJECT_ENVIRONMENT=/opt/srsweb uv sync --frozen --no-editable --compile-bytecode $EXTRAS

FROM python:3.11-slim-bookworm
COPY --from=build /opt/srsweb /opt/srsweb
RUN useradd --create-home srsweb && install -d -o srsweb -m 700 /data
ENV PATH="/opt/srsweb/bin:$PATH" SRSWEB_DATA_DIR=/data PYTHONUNBUFFERED=1
USER srsweb
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["srsweb", "serve", "--host", "0.0.0.0"]
