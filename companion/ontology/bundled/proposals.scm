; Proposals: approval, application, undo and conflicts.

(supertag "Proposal"
  (doc "A set of changes that requires the user's approval.")
  (natural-key "key")
  (mirror "Errand/Proposals" (codec "proposal"))
  (field "key" (type "text") (required #t))
  (field "title" (type "text") (mirror "errand_title"))
  (field "agent" (type "text") (mirror "errand_agent"))
  (field "work" (type "ref") (of "WorkItem") (mirror "errand_work"))
  (field "run" (type "ref") (of "AgentRun"))
  (field "summary" (type "longtext") (mirror "body"))
  (field "hash" (type "text") (required #t))
  (field "approve" (type "bool") (owner "human"))
  (field "reject" (type "bool") (owner "human"))
  (field "undo" (type "bool") (owner "human"))
  (field "feedback" (type "longtext") (owner "human") (mirror "feedback"))
  (field "skipped" (type "number") (multi #t) (owner "human") (mirror "body"))
  (field "rule" (type "ref") (of "BusinessRule"))           ; set just before a rule approves it
  (field "answered" (type "longtext"))                      ; the feedback that was last sent to the agent
  (field "undoing" (type "bool") (mirror "body"))
  (field "verifying" (type "bool"))                         ; true while a verify job is queued
  (field "outcome" (type "longtext") (mirror "body"))
  (field "renames" (type "number") (mirror "body"))         ; incremented to mark the proposal's note dirty
  (field "settled" (type "bool") (mirror "body"))
  (field "due" (type "date") (index #t))
  (field "created_at" (type "date") (mirror "errand_created")))

(supertag "Change"
  (doc "One step of a proposal, which the user can deselect.")
  (field "proposal" (type "ref") (of "Proposal") (required #t))
  (field "number" (type "number") (required #t))
  (field "op" (type "text") (required #t))
  (field "path" (type "text"))
  (field "note" (type "ref") (of "Note"))                   ; tracks the target note across renames
  (field "step" (type "blob") (required #t))
  (field "diff" (type "longtext"))                          ; serialized by shared/notes/diff.ts
  (field "line" (type "number"))                            ; the line of the note at which the diff starts
  (field "active" (type "bool"))
  (field "warnings" (type "longtext") (multi #t)))

(supertag "Approval"
  (doc "Who approved which changes, when, and through which route.")
  (field "proposal" (type "ref") (of "Proposal") (required #t))
  (field "hash" (type "text") (required #t))
  (field "changes" (type "ref") (of "Change") (multi #t))
  (field "by" (type "text"))
  (field "route" (type "text"))
  (field "rule" (type "ref") (of "BusinessRule"))
  (field "at" (type "date")))

(supertag "Write"
  (doc "A write-ahead record of one file's text before and after a write. An unset text means that the file does not exist.")
  (field "work" (type "ref") (of "WorkItem") (required #t))
  (field "proposal" (type "ref") (of "Proposal") (required #t))
  (field "undo" (type "bool") (default #f))
  (field "concluded" (type "bool"))                         ; true once the file has been written
  (field "written_at" (type "date"))
  (field "unverified" (type "bool"))                        ; the note was saved soon after, and may lack this write
  (field "overwritten" (type "bool"))                       ; that save did lack it; set until the Conflict is resolved
  (field "rollback_failed" (type "bool"))                   ; left in its note by an apply that was rolled back
  (field "path" (type "text") (required #t) (index #t))
  (field "from" (type "text"))                              ; the source path of a move
  (field "note" (type "ref") (of "Note"))
  (field "reverses" (type "ref") (of "Write"))
  (field "before" (type "longtext"))
  (field "after" (type "longtext"))
  (field "folders" (type "text") (multi #t)))               ; the folders that the write created

(supertag "Conflict"
  (doc "A conflict between a proposal and the user's data, which the user must resolve.")
  (natural-key "key")
  (mirror "Errand/Conflicts" (codec "conflict"))
  (field "key" (type "text") (required #t))
  (field "kind" (type "text") (required #t))                ; apply, undo, overwrite or assert
  (field "title" (type "text") (mirror "errand_title"))
  (field "proposal" (type "ref") (of "Proposal") (mirror "errand_proposal"))
  (field "misfits" (type "number") (multi #t))
  (field "sides" (type "blob") (mirror "body"))
  (field "keep_mine" (type "bool") (owner "human"))
  (field "take_theirs" (type "bool") (owner "human"))
  (field "choice" (type "text") (mirror "body"))
  (field "created_at" (type "date") (mirror "errand_created")))

(machine "proposal" (for "Proposal") (initial "pending")
  (transition ("pending" "conflicted") "approved")
  (transition ("pending" "conflicted") "rejected")
  (transition ("approved" "conflicted") "applied")
  (transition ("approved" "applied" "undone") "conflicted")
  (transition "applied" "undone")
  (transition "conflicted" "undone")
  (transition ("pending" "rejected") "superseded"))

(machine "conflict" (for "Conflict") (initial "open")
  (transition "open" "resolved"))

(action "initialize-proposal"
  (doc "A revised proposal supersedes its predecessor, unless the predecessor was approved.")
  (on created "Proposal")
  (effect (set! "created_at" (now))
          (with (field "work")
            (with (field "proposal")
              (when (in-state? "proposal" "pending" "rejected") (transition! "proposal" "superseded")))
            (set! "proposal" self))))

(action "refresh-proposal-on-rename"
  (doc "Marks pending proposals dirty, so that their notes show the target's new path.")
  (on field-changed "Note" "path")
  (effect (for-each (query "Change" (note self))
            (with (field "proposal")
              (when (in-state? "proposal" "pending") (set! "renames" (+ (or (field "renames") 0) 1)))))))

;; User controls. Each action resets its field, so a control is never deferred.

(action "approve-proposal"
  (on field-changed "Proposal" "approve")
  (guard (field "approve"))
  (effect (when (field "reject") (refuse! "Both approve and reject are checked. Uncheck one of them."))
          (unless (in-state? "proposal" "pending") (refuse! "Cannot approve the proposal: its state is " (state "proposal") ", expected pending."))
          (when (empty? (call "list-selected-changes")) (refuse! "No change is selected. Check at least one, or reject the proposal."))
          (set! "approve" nil)
          (transition! "proposal" "approved")))

(action "reject-proposal"
  (on field-changed "Proposal" "reject")
  (guard (field "reject"))
  (effect (unless (in-state? "proposal" "pending" "conflicted")
            (refuse! "Cannot reject the proposal: its state is " (state "proposal") ", expected pending or conflicted."))
          (when (> (count "Write" (proposal self) (overwritten #t)) 0)
            (refuse! "Cannot reject the proposal, because it has been applied. Choose Keep mine or Take theirs in its Conflict note."))
          (set! "reject" nil)
          (transition! "proposal" "rejected")
          (for-each (query "Conflict" (proposal self) (kind "apply"))
            (when (in-state? "conflict" "open") (set! "keep_mine" #t)))))

(action "undo-proposal"
  (on field-changed "Proposal" "undo")
  (guard (field "undo"))
  (effect (unless (in-state? "proposal" "applied") (refuse! "Cannot undo the proposal: its state is " (state "proposal") ", expected applied."))
          (set! "undo" nil)
          (unless (field "undoing")
            (set! "undoing" #t)
            (enqueue! (handler "undo") (lane "vault") (max_attempts 5)))))

(action "revise-proposal"
  (on entered "proposal" "rejected")
  (on field-changed "Proposal" "feedback")
  (guard (and (in-state? "proposal" "rejected") (field-nonempty? "feedback") (not (field-eq? "answered" (field "feedback")))))
  (effect (set! "answered" (field "feedback"))
          (let ((feedback (field "feedback")))
            (with (field "work") (set! "reply" (concat "I rejected your proposal. " feedback))))))

;; Applying and undoing.

(action "apply-approved"
  (on entered "proposal" "approved")
  (effect (create! "Approval" (proposal self) (hash (field "hash")) (changes (call "list-selected-changes"))
                   (by (or (with (field "rule") (field "name")) (call "get-username"))) (rule (field "rule"))
                   (route (if (field "rule") "rule" (actor))) (at (now)))
          (set! "rule" nil)
          (set! "outcome" nil)
          (enqueue! (handler "apply") (lane "vault") (max_attempts 5))))

(action "report-applied"
  (on manual "Proposal")
  (effect (set! "outcome" (arg "outcome"))
          (set! "due" (+ (now) 86400000))
          (transition! "proposal" "applied")))

(action "report-apply-conflict"
  (on manual "Proposal")
  (effect (set! "outcome" (arg "outcome"))
          (transition! "proposal" "conflicted")
          (create! "Conflict" (key (call "generate-key" "c")) (kind "apply") (title (field "title")) (proposal self)
                   (misfits (arg "misfits")) (sides (arg "sides")) (created_at (now)))))

(action "report-undone"
  (on manual "Proposal")
  (effect (set! "outcome" (arg "outcome"))
          (set! "undoing" nil)
          (when (in-state? "proposal" "applied") (transition! "proposal" "undone"))
          (when (arg "sides")
            (create! "Conflict" (key (call "generate-key" "c")) (kind "undo") (title (field "title")) (proposal self)
                     (sides (arg "sides")) (created_at (now))))))

(action "report-write-failure"
  (doc "Opens a Conflict when a vault job exhausts its attempts, so that the user can complete or revert what it wrote.")
  (on entered "work" "failed")
  (guard (field-eq? "lane" "vault"))
  (effect (let ((error (field "error"))
                (kind (if (field-eq? "handler" "verify") (when (field "kind") "overwrite") (field "handler"))))
            (with (field "subject")
              (set! "outcome" (concat "Errand could not write to the vault: " error))
              (set! "undoing" nil)
              (set! "verifying" nil)
              (when (in-state? "proposal" "approved") (transition! "proposal" "conflicted"))
              (when (and kind (or (not (= kind "apply")) (in-state? "proposal" "conflicted")))
                (create! "Conflict" (key (call "generate-key" "c")) (kind kind) (title (field "title")) (proposal it) (created_at (now))))))))

(action "hide-undo-control"
  (doc "Removes the Undo checkbox after 24 hours, so that task queries do not list it. The undo property remains.")
  (on due "Proposal")
  (effect (set! "settled" #t)))

;; Saves from stale editor buffers.

(action "flag-early-save"
  (doc "A note that is saved within a minute of a write may come from an editor that had not reloaded it.")
  (on field-changed "Note" "hash")
  (effect (let ((modified (field "modified")))
            (for-each (query "Write" (note self))
              (when (and (field "written_at") (< (- (field "written_at") 60000) modified) (< modified (+ (field "written_at") 60000)))
                (set! "unverified" #t))))))

(action "verify-writes"
  (on field-changed "Write" "unverified")
  (on entered "proposal" "applied")
  (on entered "proposal" "undone")
  (effect (with (if (is? "Write") (field "proposal") self)
            (when (and (in-state? "proposal" "applied" "undone") (not (field "verifying"))
                       (> (count "Write" (proposal it) (unverified #t)) 0))
              (set! "verifying" #t)
              (enqueue! (handler "verify") (subject it) (lane "vault") (max_attempts 5))))))

(action "report-overwritten"
  (on manual "Proposal")
  (effect (set! "outcome" (arg "outcome"))
          (transition! "proposal" "conflicted")
          (create! "Conflict" (key (call "generate-key" "c")) (kind "overwrite") (title (field "title")) (proposal self)
                   (sides (arg "sides")) (created_at (now)))))

(action "resolve-overwrite"
  (on entered "conflict" "resolved")
  (guard (field-eq? "kind" "overwrite"))
  (effect (enqueue! (handler "verify") (kind (field "choice")) (subject (field "proposal")) (lane "vault") (max_attempts 5))))

(action "report-overwrite-resolved"
  (on manual "Proposal")
  (effect (set! "outcome" (arg "outcome"))
          (set! "skipped" (list (field "skipped") (arg "misfits")))
          (transition! "proposal" (arg "state"))))

;; Conflicts.

(action "resolve-conflict"
  (on field-changed "Conflict" "keep_mine")
  (on field-changed "Conflict" "take_theirs")
  (guard (or (field "keep_mine") (field "take_theirs")))
  (effect (when (and (field "keep_mine") (field "take_theirs")) (refuse! "Both keep_mine and take_theirs are checked. Uncheck one of them."))
          (set! "choice" (if (field "keep_mine") "keep_mine" "take_theirs"))
          (set! "keep_mine" nil)
          (set! "take_theirs" nil)
          (transition! "conflict" "resolved")))

(action "apply-remaining-changes"
  (on entered "conflict" "resolved")
  (guard (and (field-eq? "kind" "apply") (field-eq? "choice" "take_theirs")))
  (effect (let ((failed-changes (field "misfits")))
            (with (field "proposal")
              (set! "skipped" (list (field "skipped") failed-changes))
              (transition! "proposal" (if (empty? (call "list-selected-changes")) "rejected" "approved"))))))

(action "reject-conflicted-proposal"
  (on entered "conflict" "resolved")
  (guard (and (field-eq? "kind" "apply") (field-eq? "choice" "keep_mine")))
  (effect (with (field "proposal") (when (in-state? "proposal" "conflicted") (transition! "proposal" "rejected")))))

(action "roll-back-rejected"
  (doc "Reverts the writes of a partially applied proposal when it is rejected.")
  (on entered "proposal" "rejected")
  (guard (> (count "Write" (proposal self)) 0))
  (effect (enqueue! (handler "undo") (lane "vault") (max_attempts 5))))

(action "force-undo"
  (doc "A Conflict without sides reports a failed undo, which is only repeated.")
  (on entered "conflict" "resolved")
  (guard (and (field-eq? "kind" "undo") (field-eq? "choice" "take_theirs")))
  (effect (enqueue! (handler "undo") (kind (when (field "sides") "force")) (subject (field "proposal")) (lane "vault") (max_attempts 5))))
