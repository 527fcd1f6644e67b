; Agent runs and their output.

(supertag "AgentRun"
  (doc "One attempt by an agent.")
  (natural-key "key")
  (mirror "Errand/Transcripts" (codec "transcript"))
  (field "key" (type "text") (required #t))
  (field "work" (type "ref") (of "WorkItem") (required #t))
  (field "agent" (type "text"))
  (field "provider" (type "text"))
  (field "attempt" (type "number"))
  (field "process" (type "text") (index #t))                ; the root process id; cleared when the process tree has exited
  (field "session" (type "text"))
  (field "grant" (type "text"))                             ; a hash of the read permissions; a session resumes only if it matches
  (field "private_access" (type "bool"))                    ; true if the run could read past the private list
  (field "connected" (type "bool"))                         ; true once the agent has connected to the MCP server
  (field "staged" (type "blob"))                            ; the commands proposed so far, as JSON
  (field "summary" (type "longtext"))
  (field "exact_summary" (type "longtext"))                 ; set only if redaction changed the summary; never displayed
  (field "error" (type "longtext"))
  (field "tokens" (type "number"))
  (field "cost" (type "number"))
  (field "messages" (type "number") (mirror "body"))
  (field "started_at" (type "date") (index #t))
  (field "finished_at" (type "date"))
  (field "transcribed" (type "number"))                     ; the id of the last AgentMessage written to the transcript
  (field "transcript_ended" (type "bool"))
  (field "transcript_parts" (type "text") (multi #t)))      ; the paths of transcript parts 2 and later

(supertag "AgentMessage"
  (doc "One line that an agent printed, or one event that an adapter read from it.")
  (field "run" (type "ref") (of "AgentRun") (required #t))
  (field "seq" (type "number"))
  (field "stream" (type "text") (default "stdout"))
  (field "kind" (type "text") (default "text"))
  (field "text" (type "longtext")))

(machine "run" (for "AgentRun") (initial "running")
  (transition "running" "succeeded")
  (transition "running" "failed")
  (transition "running" "cancelled")
  (transition "running" "interrupted"))

(action "interrupt-runs-on-lease-loss"
  (doc "Marks a work item's running AgentRuns as cancelled or interrupted when its lease is cleared.")
  (on field-changed "WorkItem" "owner")
  (guard (and (field "agent") (not (field "owner"))))
  (effect (let ((cancelled (in-state? "work" "cancelled")))
            (for-each (query "AgentRun" (work self) (state "running"))
              (transition! "run" (if cancelled "cancelled" "interrupted"))
              (set! "finished_at" (now))))))

(action "finish-run"
  (on manual "AgentRun")
  (effect (set! "finished_at" (now))
          (transition! "run" (if (field "error") "failed" "succeeded"))
          (unless (field "error")
            (let ((started (field "started_at")))
              (with (find "Agent" (call "fold" (field "agent"))) (set! "last_success" started))))))

(action "withdraw-proposal"
  (doc "Supersedes the previous proposal of an interactive client, if it is still pending.")
  (on manual "Proposal")
  (guard (in-state? "proposal" "pending"))
  (effect (transition! "proposal" "superseded")))
