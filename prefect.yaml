# Deploy with `prefect deploy --all`, from the folder that relative paths should start in.
name: charlm

build:
  - charlm.frame.deploying.working_folder:
      id: here

# charlm is installed where the worker runs, so there is no code to fetch.
pull: []

definitions:
  pool: &pool
    name: charlm
    job_variables:
      # Without this, a worker runs each flow in a temporary folder that it then deletes.
      working_dir: "{{ here.folder }}"
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: ENQUEUE

deployments:
  - {name: default, entrypoint: "charlm.flows.tokenize_corpus:tokenize_corpus", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.ngram_counts:ngram_counts", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.ngram_model:ngram_model", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.mix_models:mix_models", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.score_text:score_text", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.filter_text:filter_text", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.overlap:overlap", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.generate_text:generate_text", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.name_sequences:name_sequences", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.train_names:train_names", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.generate_names:generate_names", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.score_names:score_names", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.collocations:collocations", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.keyness:keyness", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.trends:trends", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.find_phrases:find_phrases", work_pool: *pool}
  - {name: default, entrypoint: "charlm.flows.report:report", work_pool: *pool}

  # Examples. Set their parameters, then `active: true`, and deploy again.
  - name: nightly
    entrypoint: "charlm.flows.ngram_counts:ngram_counts"
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - {cron: "0 2 * * *", timezone: UTC, active: false}
    parameters:
      corpus: corpus
      keep: 7
      expect: ["tokens>=1000", "new_documents>0"]
  - name: nightly
    entrypoint: "charlm.flows.score_text:score_text"
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - {cron: "0 3 * * *", timezone: UTC, active: false}
    parameters:
      model: corpus
      corpus: incoming
      keep: 7
      expect: ["perplexity<2000"]
  - name: nightly
    entrypoint: "charlm.flows.filter_text:filter_text"
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - {cron: "30 3 * * *", timezone: UTC, active: false}
    parameters:
      model: corpus
      corpus: incoming
      export: clean
      keep: 2
      expect: ["kept_share>0.2"]
  - name: nightly
    entrypoint: "charlm.flows.generate_names:generate_names"
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - {cron: "0 4 * * *", timezone: UTC, active: false}
    parameters:
      names: "cities:DE"
      count: 100
      never_repeat: true
      keep: 7
      expect: ["shortfall==0"]
