# The image of the GitHub App: one static binary, run as a user without privileges.
ARG GO_IMAGE=docker.io/library/golang:1.26

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X mcplatch/internal/version.release=${VERSION}" -o /out/mcplatch ./cmd/mcplatch \
    && mkdir /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/mcplatch /mcplatch
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# The SQLite file goes here by default.
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/mcplatch"]
CMD ["serve"]
