# The least that an install needs.
image:
  repository: orrery
store:
  # kubectl create secret generic orrery-store --from-literal=url=postgres://USER:PASSWORD@HOST/DATABASE
  name: orrery-store
