; The work queue: controls, leases and retries.

(supertag "WorkItem"
  (doc "An asynchronous job: an agent task, or the apply or undo of a proposal.")
  (natural-key "key")
  (mirror "Errand/Work" (codec "work") (when (field-eq? "handler" "agent")))
  (field "key" (type "text"))
  (field "handler" (type "text") (default "agent") (index #t))
  (field "kind" (type "text"))                              ; unset for a user request; otherwise schedule, watch, rule or handoff
  (field "cause" (type "ref") (mirror "errand_cause"))      ; the node whose rule or proposal started it
  (field "depth" (type "number"))                           ; the number of ancestor work items
  (field "agent" (type "text") (owner "human") (mirror "agent"))
  (field "subject" (type "ref") (owner "human") (mirror "subject"))
  (field "subjects" (type "ref") (multi #t) (mirror "errand_subjects"))   ; the notes of one watch batch
  (field "prompt" (type "longtext") (owner "human") (mirror "body"))
  (field "prompt_edited" (type "bool"))
  (field "run" (type "bool") (owner "human"))
  (field "cancel" (type "bool") (owner "human") (open #t))
  (field "retry" (type "bool") (owner "human"))
  (field "reply" (type "longtext") (owner "human"))
  (field "origin" (type "text") (index #t))                 ; the path of the note that requested it; a hash in store format 1
  (field "priority" (type "number") (owner "human") (open #t))
  (field "available_at" (type "date") (mirror "errand_not_before"))
  (field "due" (type "date") (index #t))
  (field "lane" (type "text"))
  (field "rank" (type "text") (index #t))                   ; the queue sort key; set only while the item is claimable
  (field "attempts" (type "number"))
  (field "earlier_attempts" (type "number"))                ; attempts before the last retry or reply
  (field "max_attempts" (type "number"))
  (field "owner" (type "text") (index #t))
  (field "lease_until" (type "date"))
  (field "held" (type "text") (mirror "errand_held"))       ; the reason that a queued item is not claimable
  (field "over_budget" (type "ref") (of "Agent"))
  (field "unanswered" (type "bool"))
  (field "settled" (type "bool") (mirror "body"))
  (field "summary" (type "longtext") (mirror "body"))
  (field "error" (type "longtext") (mirror "body"))
  (field "proposal" (type "ref") (of "Proposal") (mirror "errand_proposal"))
  (field "created_at" (type "date") (mirror "errand_created"))
  (field "started_at" (type "date") (mirror "errand_started"))
  (field "finished_at" (type "date") (mirror "errand_finished")))

(supertag "Reply"
  (doc "A follow-up message from the user to the agent.")
  (field "work" (type "ref") (of "WorkItem") (required #t))
  (field "text" (type "longtext") (required #t)))

(machine "work" (for "WorkItem") (initial "draft")
  (transition ("draft" "running" "done" "failed" "cancelled") "queued")
  (transition "queued" "running")
  (transition "running" "done")
  (transition ("queued" "running") "failed")
  (transition ("draft" "queued" "running") "cancelled"))

(action "initialize-work"
  (on created "WorkItem")
  (effect (unless (field "key") (set! "key" (call "generate-key" "w")))
          (set! "created_at" (now))))

(action "mark-prompt-edited"
  (doc "Records that the user edited the prompt in the note, so that prune keeps the note.")
  (on field-changed "WorkItem" "prompt")
  (guard (= (actor) "note"))
  (effect (set! "prompt_edited" #t)))

;; User controls. Each action resets its field, so a control is never deferred.

(action "reject-vault-work-controls"
  (on field-changed "WorkItem" "cancel")
  (on field-changed "WorkItem" "retry")
  (on field-changed "WorkItem" "reply")
  (guard (field-eq? "lane" "vault"))
  (effect (refuse! "An apply or undo item cannot be controlled directly. Use its proposal or conflict.")))

(action "start-work"
  (on field-changed "WorkItem" "run")
  (guard (field "run"))
  (effect (set! "run" nil)
          (cond ((in-state? "work" "draft") (transition! "work" "queued"))
                ((field "reply") nil)
                ((in-state? "work" "failed" "cancelled") (set! "retry" #t))
                (else (refuse! "This work has already run. To continue it, type a reply under the result and check run.")))))

(action "cancel-work"
  (on field-changed "WorkItem" "cancel")
  (guard (field "cancel"))
  (effect (set! "cancel" nil)
          (unless (in-state? "work" "cancelled") (transition! "work" "cancelled"))))

(action "retry-work"
  (on field-changed "WorkItem" "retry")
  (guard (field "retry"))
  (effect (set! "retry" nil)
          (unless (in-state? "work" "failed" "cancelled")
            (refuse! "Cannot retry the work item: its state is " (state "work") ", expected failed or cancelled."))
          (set! "available_at" nil)
          (transition! "work" "queued")))

(action "store-reply"
  (on field-changed "WorkItem" "reply")
  (guard (field "reply"))
  (effect (when (empty? (field "reply")) (refuse! "The reply is empty."))
          (create! "Reply" (work self) (text (field "reply")))
          (set! "reply" nil)
          (set! "unanswered" #t)))

(action "requeue-for-reply"
  (on field-changed "WorkItem" "unanswered")
  (on entered "work" "done")
  (guard (and (field "unanswered") (in-state? "work" "done" "failed" "cancelled")))
  (effect (set! "available_at" nil)
          (transition! "work" "queued")))

;; The queue.

(action "check-agent"
  (doc "Validates the agent and sets the lane. A reply skips validation, because refusing it would roll back a result or a rejection.")
  (on entered "work" "queued")
  (on field-changed "WorkItem" "agent")
  (guard (and (field-eq? "handler" "agent") (in-state? "work" "queued") (not (field "owner"))))
  (effect (let ((agent (with (find "Agent" (call "fold" (field "agent"))) (unless (field "handler") it))))
            (cond ((and (field "unanswered") (field "lane")) nil)
                  ((empty? (field "agent")) (refuse! "The agent property is empty. Set it to one of: " (call "list-agent-names") "."))
                  ((not agent)
                   (refuse! "Unknown agent \"" (field "agent") "\". Expected one of: " (call "list-agent-names") "."))
                  ((with agent (= (field "enabled") #f))
                   (refuse! "Agent \"" (field "agent") "\" is disabled. Check enabled in its note.")))
            (when agent
              (set! "lane" (with agent (field "provider")))
              (set! "max_attempts" (or (field "max_attempts") (with agent (field "max_attempts"))))))))

(action "check-handler"
  (doc "Restricts user rules to extension handlers, which run as supervised agent processes.")
  (on created "WorkItem")
  (guard (and (field-eq? "kind" "rule") (not (field-eq? "handler" "agent"))))
  (effect (let ((name (concat "handler:" (field "handler"))))
            (unless (find "Agent" (call "fold" name)) (refuse! "No extension has a handler named \"" (field "handler") "\"."))
            (set! "agent" name)
            (set! "lane" name))))

(action "limit-chain-depth"
  (doc "Limits a chain of work items, created by hand-offs or rules, to a depth of 5.")
  (on field-changed "WorkItem" "cause")
  (effect (let ((earlier (with (field "cause")
                           (cond ((is? "WorkItem") it)
                                 ((or (is? "Proposal") (is? "AgentRun")) (field "work"))))))
            (when earlier (set! "depth" (+ (with earlier (field "depth")) 1)))
            (when (> (field "depth") 5) (refuse! "Follow-up depth " (field "depth") " exceeds the maximum of 5.")))))

(action "reopen-work"
  (on entered "work" "queued")
  (guard (field "finished_at"))
  (effect (set! "earlier_attempts" (field "attempts"))
          (set! "finished_at" nil)
          (set! "error" nil)
          (set! "settled" nil)))

(action "make-work-claimable"
  (on entered "work" "queued")
  (on due "WorkItem")
  (guard (in-state? "work" "queued"))
  (effect (if (> (field "available_at") (now))
              (set! "due" (field "available_at"))
              (set! "due" nil)
              (set! "rank" (call "compute-rank" (or (field "lane") (field "handler")) (field "priority") (now))))))

(action "reorder-work"
  (on field-changed "WorkItem" "lane")
  (on field-changed "WorkItem" "priority")
  (guard (field "rank"))
  (effect (set! "rank" (call "compute-rank" (or (field "lane") (field "handler")) (field "priority") (field "created_at")))))

(action "clear-lease"
  (on entered "work" "queued")
  (on entered "work" "done")
  (on entered "work" "failed")
  (on entered "work" "cancelled")
  (guard (field "owner"))
  (effect (set! "owner" nil)
          (set! "lease_until" nil)))

(action "finish-work"
  (on entered "work" "done")
  (on entered "work" "failed")
  (on entered "work" "cancelled")
  (guard (in-state? "work" "done" "failed" "cancelled"))
  (effect (set! "finished_at" (now))
          (set! "rank" nil)
          (set! "held" nil)
          (set! "due" (unless (in-state? "work" "done") (+ (now) 86400000)))))

(action "hide-retry-control"
  (doc "Removes the Retry checkbox after 24 hours, so that task queries do not list it. The retry property remains.")
  (on due "WorkItem")
  (guard (in-state? "work" "failed" "cancelled"))
  (effect (set! "settled" #t)))

;; Actions that a worker runs.

(action "claim-work"
  (doc "Increments attempts at claim time, so that an item that crashes its worker also reaches max_attempts.")
  (on manual "WorkItem")
  (guard (field "rank"))                                    ; hold-over-budget clears the rank of an item that it holds
  (effect (transition! "work" "running")
          (set! "rank" nil)
          (set! "held" nil)
          (set! "unanswered" nil)
          (set! "owner" (arg "owner"))
          (set! "lease_until" (arg "until"))
          (set! "attempts" (+ (field "attempts") 1))
          (set! "started_at" (now))))

(action "complete-work"
  (on manual "WorkItem")
  (effect (set! "summary" (arg "summary"))
          (set! "error" nil)
          (transition! "work" "done")))

(action "release-work"
  (doc "Requeues the item when its worker shuts down. The attempt is not counted.")
  (on manual "WorkItem")
  (effect (set! "attempts" (- (field "attempts") 1))
          (transition! "work" "queued")))

(action "fail"
  (doc "Retries or fails the item by error class: transient, permanent, limit (provider quota), busy (resource in use) or lost (worker exited).")
  (on manual "WorkItem")
  (effect
    (set! "error" (arg "error"))
    (let ((tries (- (field "attempts") (field "earlier_attempts"))))
      (cond ((= (arg "class") "limit")
             (let ((until (max (or (arg "reset_at") (+ (now) 900000)) (+ (now) 1000))))
               (with (find "Provider" (field "lane"))
                 (set! "paused" (arg "error"))
                 (set! "due" until)))
             (set! "held" "The provider reached its usage limit. This work runs when the limit resets.")
             (set! "attempts" (- (field "attempts") 1))
             (transition! "work" "queued"))
            ((= (arg "class") "busy")
             (set! "available_at" (arg "reset_at"))
             (set! "attempts" (- (field "attempts") 1))
             (transition! "work" "queued"))
            ((or (= (arg "class") "permanent") (>= tries (or (field "max_attempts") 3)))
             (transition! "work" "failed"))
            ((= (arg "class") "lost")
             (transition! "work" "queued"))
            (else
             ; Exponential backoff: 2 s, 8 s, 32 s, capped at 10 minutes, then scaled by a random factor from 0.5 to 1.
             (set! "available_at" (+ (now) (call "apply-jitter" (min 600000 (* 2000 (expt 4 (- tries 1)))))))
             (transition! "work" "queued"))))))
