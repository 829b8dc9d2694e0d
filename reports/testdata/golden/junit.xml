<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="turndrill" tests="11" failures="3" errors="1" time="4.210">
  <testsuite name="turndrill.core" tests="2" failures="1" errors="0" time="0.062" skipped="0" timestamp="2026-01-02T03:04:05">
    <testcase name="core/cut-arguments/anthropic" classname="turndrill.core" time="0.031">
      <failure type="fail" message="critical unfinished-call-ran: lookup ran with {&#34;topic&#34;:&#34;al&#34;}, but the provider never finished that call.">FAIL  core/cut-arguments/anthropic  CORE-5&#xA;  1. critical unfinished-call-ran CORE-5&#xA;    lookup ran with {&#34;topic&#34;:&#34;al&#34;}, but the provider never finished that call.&#xA;&#xA;    0 ms  user     prompt &#34;find alpha&#34;&#xA;    9 ms  primary  request 1: 200, 3 of 7 frames&#xA;   11 ms  fault    stream ended cleanly inside the arguments&#xA;   14 ms  tool     lookup {&#34;topic&#34;:&#34;al&#34;}   &lt;-- here&#xA;   31 ms  subject  completed&#xA;&#xA;  rerun: turndrill certify --run core/cut-arguments/anthropic -- node adapter.mjs&#xA;</failure>
    </testcase>
    <testcase name="core/cut-arguments/openai-chat" classname="turndrill.core" time="0.031"></testcase>
  </testsuite>
  <testsuite name="turndrill.context" tests="1" failures="1" errors="0" time="0.031" skipped="0" timestamp="2026-01-02T03:04:05">
    <testcase name="context/long-task/anthropic" classname="turndrill.context" time="0.031">
      <failure type="fail" message="major instruction-lost: The instruction is missing after compaction.">FAIL  context/long-task/anthropic  CONTEXT-2&#xA;  1. major instruction-lost CONTEXT-2&#xA;    The instruction is missing after compaction.&#xA;&#xA;        []string{&#xA;      -     &#34;find alpha&#34;,&#xA;      +     &#34;summary&#34;,&#xA;        }&#xA;&#xA;  2. minor needless-request CONTEXT-1, a consequence of instruction-lost&#xA;    The model was asked twice.&#xA;  Failed in 2 of 5 runs.&#xA;&#xA;     0 ms  user      prompt &#34;find alpha&#34;&#xA;     9 ms  primary   request 1: 200, 3 of 7 frames&#xA;    11 ms  fault     stream ended cleanly inside the arguments&#xA;    14 ms  tool      lookup {&#34;topic&#34;:&#34;al&#34;}   &lt;-- here: 1&#xA;    31 ms  subject   completed&#xA;  1040 ms  fallback  request 2: 200&#xA;&#xA;  stderr:&#xA;    compacting 14 messages&#xA;    done&#xA;&#xA;  rerun: turndrill certify --run core/cut-arguments/anthropic -- node adapter.mjs&#xA;</failure>
    </testcase>
  </testsuite>
  <testsuite name="turndrill.recovery" tests="3" failures="1" errors="1" time="0.093" skipped="1" timestamp="2026-01-02T03:04:05">
    <testcase name="recovery/cancel/anthropic" classname="turndrill.recovery" time="0.031">
      <error type="error" message="the adapter exited with status 3">ERROR  recovery/cancel/anthropic&#xA;  the adapter exited with status 3&#xA;</error>
    </testcase>
    <testcase name="recovery/stall/anthropic" classname="turndrill.recovery" time="0.031">
      <failure type="inconclusive" message="the stream never stalled">INCONCLUSIVE  recovery/stall/anthropic&#xA;  the stream never stalled&#xA;</failure>
    </testcase>
    <testcase name="recovery/retry-after/openai-chat" classname="turndrill.recovery" time="0.031">
      <skipped message="known failing: the retry came 900 ms early">known failing: the retry came 900 ms early</skipped>
    </testcase>
  </testsuite>
  <testsuite name="turndrill.fallback" tests="3" failures="0" errors="0" time="0.093" skipped="1" timestamp="2026-01-02T03:04:05">
    <testcase name="fallback/refused/anthropic" classname="turndrill.fallback" time="0.031"></testcase>
    <testcase name="fallback/refused/gemini" classname="turndrill.fallback" time="0.031">
      <skipped message="unsupported: the subject does not speak gemini">unsupported: the subject does not speak gemini</skipped>
    </testcase>
    <testcase name="fallback/refused/openai-chat" classname="turndrill.fallback" time="0.031"></testcase>
  </testsuite>
  <testsuite name="turndrill.valve" tests="1" failures="0" errors="0" time="0.031" skipped="1" timestamp="2026-01-02T03:04:05">
    <testcase name="valve/break/anthropic" classname="turndrill.valve" time="0.031">
      <skipped message="unsupported: needs the capability valve">unsupported: needs the capability valve</skipped>
    </testcase>
  </testsuite>
  <testsuite name="turndrill.(custom)" tests="1" failures="0" errors="0" time="0.031" skipped="0" timestamp="2026-01-02T03:04:05">
    <testcase name="team/greeting/anthropic" classname="turndrill.(custom)" time="0.031"></testcase>
  </testsuite>
</testsuites>
