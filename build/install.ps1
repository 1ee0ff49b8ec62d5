# Downloads mem for Windows, verifies its checksum, and runs `mem install` with this script's arguments.
# MEM_RELEASE_URL names the folder that holds the release's files. The copy attached to a release has its own filled in.
# The block keeps these variables out of the session that pipes the script into Invoke-Expression.
& {
  $ErrorActionPreference = 'Stop'
  # Windows PowerShell downloads many times slower while it draws progress.
  $ProgressPreference = 'SilentlyContinue'
  $url = if ($env:MEM_RELEASE_URL) { $env:MEM_RELEASE_URL.TrimEnd('/') } else { '' }
  if (-not $url) { throw "mem: set MEM_RELEASE_URL to the folder that holds the release's files" }

  $file = 'mem-windows-x64.exe'
  $folder = (New-Item -ItemType Directory -Path (Join-Path ([IO.Path]::GetTempPath()) "mem-$(New-Guid)")).FullName
  try {
    foreach ($name in 'SHA256SUMS', $file) {
      Invoke-WebRequest -UseBasicParsing -Uri "$url/$name" -OutFile (Join-Path $folder $name)
    }
    $program = Join-Path $folder $file
    $sum = (Get-FileHash -Algorithm SHA256 -LiteralPath $program).Hash
    if ((Get-Content -LiteralPath (Join-Path $folder 'SHA256SUMS')) -notcontains "$sum  $file") {
      throw "mem: $file does not match its checksum, so nothing was installed"
    }
    # Elsewhere a download cannot be run until it is marked so.
    if ($PSVersionTable.Platform -eq 'Unix') { chmod +x $program }
    & $program install @args
    if ($LASTEXITCODE -ne 0) { throw "mem install ended with code $LASTEXITCODE" }
  } finally {
    Remove-Item -Recurse -Force -LiteralPath $folder
  }
} @args
