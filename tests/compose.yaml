# Puts this machine's PostgreSQL in the place of the image, so that no registry is needed.
services:
  postgres:
    image: ${ORRERY_IMAGE}
    user: "${POSTGRES_UID}"
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777"]
    volumes: [/usr:/usr:ro, /lib:/lib:ro, /lib64:/lib64:ro, /bin:/bin:ro, /etc/passwd:/etc/passwd:ro]
    entrypoint:
      - /bin/bash
      - -ec
      - |
        cd /usr/lib/postgresql/*/bin
        ./initdb -D /tmp/data -U "$$POSTGRES_USER" --pwfile <(echo "$$POSTGRES_PASSWORD")
        echo "CREATE DATABASE $$POSTGRES_USER" | ./postgres --single -D /tmp/data postgres
        echo "host all all all scram-sha-256" >>/tmp/data/pg_hba.conf
        exec ./postgres -D /tmp/data -h '*'
