# Alert rules for `evenlens serve`. Scrape its /metrics, and list this file under `rule_files`.
# The server sees only what it is sent, and its gaps are estimates: `evenlens watch` reads what users were shown.
groups:
  - name: evenlens
    rules:
      - alert: EvenlensDown
        expr: absent(evenlens_repair_info)
        for: 5m
        annotations:
          summary: No repair is being served. Start it with `evenlens serve REPAIR`.

      - alert: EvenlensBypassed
        expr: sum(rate(evenlens_searches_total[1h])) < 0.1 * sum(rate(evenlens_searches_total[1h] offset 1w))
        for: 1h
        annotations:
          summary: The repair gets under a tenth of last week's searches. Check that the search still calls it.

      - alert: EvenlensRefusing
        expr: sum(rate(evenlens_requests_total{status!="200"}[15m])) / sum(rate(evenlens_requests_total[15m])) > 0.05
        for: 15m
        annotations:
          summary: Over 5% of requests fail, so their pages go unrepaired. The answers' `error.message` says why.

      - alert: EvenlensTooFewCandidates
        expr: sum(rate(evenlens_too_few_candidates_total[1h])) / sum(rate(evenlens_reranked_searches_total[1h])) > 0.25
        for: 1h
        annotations:
          summary: The engine sends too few candidates for a fair page. With pgvector, raise hnsw.ef_search.

      # Both orders are counted for the same searches, so their sums compare as their means do.
      - alert: EvenlensPagesNoFairer
        expr: |
          sum by (attribute) (rate(evenlens_first_page_estimated_gap_sum{order="shown"}[6h]))
            > 0.85 * sum by (attribute) (rate(evenlens_first_page_estimated_gap_sum{order="engine"}[6h]))
          and sum by (attribute) (increase(evenlens_first_page_estimated_gap_count{order="shown"}[6h])) > 100
        for: 1h
        annotations:
          summary: By {{ $labels.attribute }}, pages are hardly fairer than the engine's own. Run `evenlens watch`.
