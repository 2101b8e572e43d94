# The token comes from:
#   segue user add prometheus --view '*' --generate >/dev/null
#   segue user token prometheus scraping >segue.token

rule_files: [alerts.yml]

scrape_configs:
  - job_name: segue
    scrape_interval: 15s
    # scheme: https   # If [admin] has a certificate.
    authorization:
      credentials_file: segue.token
    static_configs:
      - targets: ["127.0.0.1:8444"]
