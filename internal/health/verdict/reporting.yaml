# Kinds that get a status though their CRDs have no /status. Without a status they are Unknown, and not Ready.

argoproj.io: AnalysisRun Application Experiment Rollout Workflow
velero.io: >-
  Backup BackupRepository BackupStorageLocation DataDownload DataUpload DeleteBackupRequest PodVolumeBackup
  PodVolumeRestore Restore Schedule
