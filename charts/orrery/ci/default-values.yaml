# The least that an install needs.
image:
  repository: orrery
store:
  # kubectl create secret generic orrery-store --from-literal=url='postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full'
  name: orrery-store
