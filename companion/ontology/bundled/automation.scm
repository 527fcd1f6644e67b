; Schedules, watches, budgets and auto-approval.

;; Schedules. The next run is computed from the current time, so runs missed during downtime are coalesced into one.

(action "schedule-next-run"
  (on field-changed "Agent" "schedule")
  (on field-changed "Agent" "enabled")
  (on due "Agent")
  (effect (set! "due" (when (and (field "schedule") (not (= (field "enabled") #f))) (call "next-run" (field "schedule"))))))

(action "run-on-schedule"
  (doc "Enqueues a scheduled run, unless the previous one is still queued or running.")
  (on due "Agent")
  (guard (not (with (field "scheduled_work") (in-state? "work" "queued" "running"))))
  (effect (set! "scheduled_work"
                (enqueue! (agent (field "name")) (kind "schedule") (subject nil)
                          (prompt (concat "Scheduled run of " (field "name") ", " (call "today")))))))

;; Watches.

(supertag "Sighting"
  (doc "One agent's watch state for one note.")
  (natural-key "key")
  (field "key" (type "text") (required #t))
  (field "agent" (type "ref") (of "Agent"))
  (field "note" (type "ref") (of "Note"))
  (field "hash" (type "text"))                              ; the last observed content hash
  (field "handled" (type "text") (multi #t))                ; content hashes that must not trigger a run
  (field "due" (type "date") (index #t))                    ; the end of the debounce interval
  (field "ready_for" (type "ref") (of "Agent")))

(action "toggle-watch"
  (doc "Records when the watch started. Content older than watching_since does not trigger it.")
  (on field-changed "Agent" "watch")
  (on field-changed "Agent" "enabled")
  (effect (set! "watching_since" (when (and (field "watch") (not (= (field "enabled") #f))) (now)))))

(action "record-note-change"
  (doc "Starts the debounce timer if is_external_change is true and the content hash is not in handled.")
  (on manual "Sighting")
  (effect (set! "hash" (arg "hash"))
          (cond ((and (arg "is_external_change") (not (contains? (field "handled") (arg "hash"))))
                 (set! "ready_for" nil)
                 (set! "due" (+ (now) (or (with (field "agent") (field "settle")) 30000))))
                ((not (or (field "due") (field "ready_for")))
                 (set! "handled" (list (field "handled") (arg "hash")))))))

(action "mark-note-ready"
  (on due "Sighting")
  (effect (set! "ready_for" (field "agent"))))

(action "dispatch-watch"
  (doc "Enqueues one run at a time, for up to 20 ready notes. A partial batch waits for debounce timers due within 2 s.")
  (on field-changed "Sighting" "ready_for")
  (on field-changed "Sighting" "due")
  (on field-changed "WorkItem" "finished_at")
  ; A fired timer clears `due` before `ready_for` is set. That intermediate state must not dispatch the batch.
  (guard (if (is? "Sighting") (or (field "due") (field "ready_for") (not (field "hash"))) (field-eq? "kind" "watch")))
  (effect
    (with (if (is? "Sighting") (field "agent") (find "Agent" (call "fold" (field "agent"))))
      (when (and (field "watching_since") (not (with (field "watch_work") (in-state? "work" "queued" "running"))))
        (let ((batch (call "get-ready-batch" 20 2000)))
          (unless (empty? batch)
            (let ((notes (map batch (field "note"))))
              (set! "watch_work"
                    (enqueue! (agent (field "name")) (kind "watch") (subjects notes)
                              (subject (when (= (length notes) 1) (first notes)))
                              (prompt (concat (length notes) (if (= (length notes) 1) " note" " notes") " arrived for " (field "name"))))))
            (for-each batch
              (set! "handled" (list (field "handled") (field "hash")))
              (set! "ready_for" nil))))))))

;; Budgets. Subscriptions report no cost, so runs and tokens are counted too.

(supertag "Spend"
  (doc "One agent's usage on one local calendar day.")
  (natural-key "key")
  (field "key" (type "text") (required #t))
  (field "day" (type "text") (index #t))
  (field "agent" (type "text"))
  (field "runs" (type "number"))
  (field "unasked_runs" (type "number"))                    ; runs started by a watch, a rule or a hand-off
  (field "tokens" (type "number"))
  (field "cost" (type "number")))

(action "count-run"
  (on entered "work" "running")
  (guard (field "agent"))
  (effect (let ((key (concat (call "today") " " (call "fold" (field "agent"))))
                (agent (field "agent"))
                (is-automatic (contains? (list "watch" "rule" "handoff") (field "kind"))))
            (set! "over_budget" nil)
            (with (or (find "Spend" key) (create! "Spend" (key key) (day (call "today")) (agent agent)))
              (set! "runs" (+ (field "runs") 1))
              (when is-automatic (set! "unasked_runs" (+ (field "unasked_runs") 1)))))))

(action "count-usage"
  (on field-changed "AgentRun" "finished_at")
  (guard (or (field "tokens") (field "cost")))
  (effect (let ((key (concat (call "today") " " (call "fold" (field "agent"))))
                (agent (field "agent"))
                (tokens (field "tokens"))
                (cost (field "cost")))
            (with (or (find "Spend" key) (create! "Spend" (key key) (day (call "today")) (agent agent)))
              (set! "tokens" (+ (field "tokens") tokens))
              (set! "cost" (+ (field "cost") cost))))))

(action "hold-over-budget"
  (doc "Holds the item until midnight if its agent is disabled or over budget. Automatic runs have a default daily limit.")
  (on manual "WorkItem")
  (guard (field "agent"))
  (effect
    (let ((spend (find "Spend" (concat (call "today") " " (call "fold" (field "agent")))))
          (cap (cond ((field-eq? "kind" "watch") 24)
                     ((or (field-eq? "kind" "rule") (field-eq? "kind" "handoff")) 100))))
      (with (find "Agent" (call "fold" (field "agent")))
        (let ((agent it)
              (is-disabled (= (field "enabled") #f))
              (reason (cond ((and (field "max_runs_per_day") (>= (with spend (field "runs")) (field "max_runs_per_day")))
                             (concat "its max_runs_per_day of " (field "max_runs_per_day")))
                            ((and (field "max_tokens_per_day") (>= (with spend (field "tokens")) (field "max_tokens_per_day")))
                             (concat "its max_tokens_per_day of " (field "max_tokens_per_day")))
                            ((and (field "max_cost_per_day") (>= (with spend (field "cost")) (field "max_cost_per_day")))
                             (concat "its max_cost_per_day of " (field "max_cost_per_day")))
                            ((and cap (not (field "max_runs_per_day")) (>= (with spend (field "unasked_runs")) cap))
                             (concat "the default daily limit of " cap " automatic runs (max_runs_per_day overrides it)")))))
          (when (or is-disabled reason)
            (with self
              (set! "rank" nil)
              (set! "over_budget" agent)
              (set! "due" (call "midnight"))
              (set! "held" (if is-disabled
                               (concat (field "agent") " is disabled. This work runs when you check enabled in the agent's note.")
                               (concat (field "agent") " has reached " reason ". This work runs tomorrow, or when you raise the limit."))))))))))

(action "recheck-held-work"
  (on manual "Agent")
  (on field-changed "Agent" "enabled")
  (on field-changed "Agent" "max_runs_per_day")
  (on field-changed "Agent" "max_tokens_per_day")
  (on field-changed "Agent" "max_cost_per_day")
  (effect (for-each (query "WorkItem" (over_budget self) (state "queued")) (set! "due" (now)))))

;; Approval by rule.

(supertag "BusinessRule"
  (doc "Auto-approval of one agent's changes to paths that match globs.")
  (natural-key "name")
  (field "name" (type "text") (required #t))
  (field "agent" (type "ref") (of "Agent"))
  (field "globs" (type "text") (multi #t)))

(action "sync-auto-approval-rule"
  (on field-changed "Agent" "auto_approve")
  (effect (let ((name (concat "auto_approve of " (field "name"))) (globs (field "auto_approve")))
            (for-each (query "BusinessRule" (agent self)) (set! "globs" nil))
            (with (or (find "BusinessRule" name) (create! "BusinessRule" (name name)))
              (set! "agent" self)
              (set! "globs" globs)))))

(action "approve-by-rule"
  (doc "Approves a proposal if every change is a plain edit inside the globs, adds no active content and modifies no agent instructions.")
  (on manual "Proposal")
  (guard (and (arg "inside_globs")
              (not (arg "touches_instructions"))
              (in-state? "proposal" "pending")
              (not (contains? (map (query "Change" (proposal self))
                                   (and (contains? (list "create_note" "edit_note" "append_note" "set_property" "rename_tag") (field "op"))
                                        (not (field "active"))))
                              #f))))
  (effect (set! "rule" (arg "rule"))
          (set! "approve" #t)))
