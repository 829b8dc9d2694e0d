# Four shards as a Kubernetes Indexed Job. The image holds turndrill and your adapter,
# and the claim is a ReadWriteMany volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: turndrill
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: your-registry/your-adapter:latest
          command: [sh, -c]
          # Exit code 1 is a result for the merge to judge, and no reason to run the pod again.
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              turndrill certify --shard "$shard/4" --out "/results/$shard" -- node adapter.mjs || [ $? -eq 1 ]
          env:
            # The Job's id keeps a shard of an earlier Job out of the merge.
            - name: TURNDRILL_RUN_ID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: turndrill-results}
