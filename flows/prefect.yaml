# Runs a schedule of copydesk.toml on a Prefect work pool, in the place of `copydesk schedule`.
# Copy this file, set `project` and `schedule`, then:
#
#   prefect work-pool create copydesk --type process
#   prefect deploy --all
#   prefect worker start --pool copydesk
#
# The worker needs copydesk installed and the project's folder on its disk. Tokens, model keys and
# COPYDESK_WEBHOOK_URL go in the worker's environment: what is written here, Prefect stores.
name: copydesk

# The flow comes with the installed package, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: nightly
    entrypoint: copydesk.deployments.flow.scheduled_run
    parameters:
      project: /srv/wiki
      schedule: nightly # [schedules.nightly], whose own cron and timezone are not used here
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    # Missed ticks then wait, and the one that starts clears the rest.
    concurrency_limit: 1
    work_pool:
      name: copydesk
      job_variables:
        # The worker imports Prefect before copydesk can switch its telemetry off.
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
