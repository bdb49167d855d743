name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "pyproject.toml", ".github/workflows/installers.yml"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs a C library at least as new as its builder's, so that is an old one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Build
        run: python packaging/build.py

      - name: Install, smoke-test and remove (Linux)
        if: runner.os == 'Linux'
        run: sudo packaging/linux/smoke-on-clean-debian.sh

      - name: Install, smoke-test and remove (Windows)
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $installed = "$env:LOCALAPPDATA\Programs\Covel Desktop"
          Start-Process (Get-Item dist\*-setup.exe).FullName -ArgumentList /S -Wait
          python packaging/smoke_test.py "$installed\covel-desktop.exe"

          Expand-Archive (Get-Item dist\*.zip).FullName "$env:RUNNER_TEMP\portable copy"
          python packaging/smoke_test.py "$env:RUNNER_TEMP\portable copy\covel-desktop\covel-desktop.exe" --steps modules window

          $kept = "$env:USERPROFILE\.covel\llm.toml", "$env:LOCALAPPDATA\covel-desktop\draft.json"
          New-Item -Force -ItemType File $kept
          Start-Process "$installed\Uninstall.exe" -ArgumentList /S -Wait
          if (Test-Path "$installed\_internal") { throw "The program is still there." }
          Get-Item $kept

      - name: Install and smoke-test (macOS)
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/volume"
          ditto "$RUNNER_TEMP/volume/Covel Desktop.app" "/Applications/Covel Desktop.app"
          hdiutil detach "$RUNNER_TEMP/volume"
          # A runner's own keychain may be locked.
          security create-keychain -p test smoke.keychain
          security default-keychain -s smoke.keychain
          security list-keychains -d user -s smoke.keychain
          security set-keychain-settings smoke.keychain
          security unlock-keychain -p test smoke.keychain
          python packaging/smoke_test.py "/Applications/Covel Desktop.app/Contents/MacOS/covel-desktop"

      - uses: actions/upload-artifact@v4
        with:
          name: covel-desktop-${{ runner.os }}
          path: dist/*
          if-no-files-found: error
