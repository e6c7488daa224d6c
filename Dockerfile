FROM python:3.11-slim-bookworm

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1 HF_HOME=/models XDG_CACHE_HOME=/models/cache
WORKDIR /src

# "slim" leaves out what runs local models, for a hosted embedder.
ARG EDITION=full

# The CPU build of torch, in a layer of its own so that changes to the code don't download it again.
COPY constraints.txt ./
RUN [ "$EDITION" = slim ] \
    || pip install --constraint constraints.txt --no-deps torch --index-url https://download.pytorch.org/whl/cpu

COPY pyproject.toml README.md LICENSE ./
COPY migrations migrations
COPY service service
COPY slim slim
RUN if [ "$EDITION" = slim ]; then project=./slim; else project=.; fi \
    && pip install --constraint constraints.txt "$project[openai,anthropic]" \
    && useradd --create-home --uid 10001 cuaderno \
    && install --directory --owner cuaderno /models

USER cuaderno
WORKDIR /home/cuaderno
CMD ["cuaderno", "serve", "--host", "0.0.0.0"]
