groups:
  - name: segue
    rules:
      - alert: SegueDown
        expr: up{job="segue"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: SegueNotAccepting
        expr: segue_journal_accepting == 0
        labels: { severity: critical }
        annotations:
          summary: "The journal of {{ $labels.instance }} is out of room, or has failed"

      - alert: SegueStoppedInError
        expr: segue_in_error == 1
        labels: { severity: critical }
        annotations:
          summary: "#{{ $labels.locker }}/{{ $labels.name }} has stopped in error"

      - alert: SegueMessagesWaiting
        expr: segue_queue_age_seconds > 600
        labels: { severity: critical }
        annotations:
          summary: "#{{ $labels.locker }}/{{ $labels.name }} is {{ $value | humanizeDuration }} behind"

      - alert: SegueErrorsUnattended
        expr: segue_error_queue_messages > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} messages of #{{ $labels.locker }}/{{ $labels.name }} are in the error queue"

      - alert: SegueFeedSilent
        expr: segue_notification{type=~"idle|unconnected"}
        labels: { severity: warning }
        annotations:
          summary: "#{{ $labels.locker }}/{{ $labels.name }} is {{ $labels.type }}"

      - alert: SegueSlowDisk
        expr: histogram_quantile(0.99, rate(segue_journal_flush_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Flushes on {{ $labels.instance }} take {{ $value | humanizeDuration }}"

      - alert: SegueSearchBehind
        expr: segue_index_lag_seconds > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Searches on {{ $labels.instance }} miss the last {{ $value | humanizeDuration }}"
