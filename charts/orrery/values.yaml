image:
  # Where you pushed what deploy/build-image made.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

shards: 2
# Workers in each shard. Keep it at or below the cores that a pod requests.
threads: 1
resources:
  requests: { cpu: "1", memory: 512Mi }

# The Secret that holds the postgres:// URL. Without one, only `jobs` are run.
# The server's certificate and name are checked, unless the URL has another `sslmode`.
store: { name: "", key: url }
# The Secret that holds the authority of that certificate, in PEM. Without one, the public authorities are used.
storeAuthority: { name: "", key: ca.crt }

world:
  # A built-in, a name in `files`, or a path under /data.
  scenario: frontier
  # A folder under /data.
  map: ""
  # As `--set` takes them, such as { ships: 500, catalog.goods.ore.price: 4 }. Text is passed as it is.
  set: {}
  # Text by file name, up to 1 MB in all. `--set-file 'world.files.scenario\.toml=FILE'` fills one.
  files: {}
  # Mounted at /data, such as { persistentVolumeClaim: { claimName: maps } }.
  volume: {}

# Each is a Secret with 32 characters or more. Without a name, the one in the store is used.
tokenSecret: { name: "", key: secret }
# Its tokens are taken too, while `tokenSecret` is being changed.
secondTokenSecret: { name: "", key: secret }
# By which shards know each other.
peerSecret: { name: "", key: secret }
# A kubernetes.io/tls Secret, for HTTPS and QUIC.
tlsSecret: ""

# Use "[::]" where pods have IPv6 addresses.
listenAddress: 0.0.0.0
service:
  # NodePort and LoadBalancer need `tlsSecret` or `behindTlsProxy`, since clients send tokens.
  type: ClusterIP
  # Whether something in front of the Service, such as the load balancer itself, ends TLS.
  behindTlsProxy: false
  # TCP for HTTP and WebSocket, and UDP for QUIC.
  port: 7700
  annotations: {}

logFormat: json
tracing:
  # An OTLP/HTTP collector, such as http://collector:4318.
  endpoint: ""
  # The share that is sent. Slow ticks, checkpoints and recoveries always are.
  sample: 0.01

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap that Grafana's sidecar finds.
  dashboard: false
  interval: 15s
  # An alert fires once stored events take more. An event takes about 10 bytes.
  maxEventLogGigabytes: 10
  # For your Prometheus to select them by.
  labels: {}

# Needs an adapter that offers `orrery_tick_load` as a pod metric.
autoscaling:
  enabled: false
  minShards: 2
  maxShards: 8
  tickLoad: 0.5

disruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: true
  # Peers that may reach the clients' port. Empty lets all in.
  clients: []
  # Peers that may reach the metrics port, 7702. Empty means the same as `clients`.
  scrapers: []
  # Rules for the store and the collector. If there are any, only shards and DNS are allowed besides.
  egress: []

# Sweeps and tournaments, by name. Each is an Indexed Job that writes to /out:
#   tolls:
#     args: [sweep, frontier, --seeds, 1..100, --vary, "factions.0.toll=20,80"]
#     parts: 20
#     parallelism: 10
#     # By default, a day for each round of `parallelism` parts. A new value starts a new Job, which resumes.
#     activeDeadlineSeconds: 7200
#     volume: { persistentVolumeClaim: { claimName: results } }
jobs: {}

# More options of `orrery serve`, such as [--retain=1h].
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
