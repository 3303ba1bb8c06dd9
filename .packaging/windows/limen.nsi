; -*- coding: utf-8 -*-
; The Windows installer: for one user, so it needs no administrator.
;     makensis -DVERSION=1.2.3 -DSOURCE=<PyInstaller's folder> -DOUT=<setup.exe> limen.nsi
; Give absolute paths. -DICON=<file.ico> is optional.

; Debian's NSIS can make a 64-bit installer, which Wine runs without its 32-bit half.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!else
    Unicode true
!endif

!include LogicLib.nsh
!include MUI2.nsh

!define PROGRAM "$INSTDIR\Limen.exe"
!define UNINSTALLER "$INSTDIR\Uninstall.exe"
!define SHORTCUT "$SMPROGRAMS\Limen.lnk"
!define CLASSES "Software\Classes"
!define FILE_TYPE "Limen.File" ; as in gui/app/launcher.py, so that "Open with" lists one Limen
!define INSTALLED "Software\Microsoft\Windows\CurrentVersion\Uninstall\Limen"

Name "Limen"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Limen"
InstallDirRegKey HKCU "${INSTALLED}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
BrandingText "Limen ${VERSION}"

!ifdef ICON
    !define MUI_ICON "${ICON}"
    !define MUI_UNICON "${ICON}"
!endif
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Spanish

LangString StillOpen ${LANG_ENGLISH} "Limen is open. Close it, then choose Retry."
LangString StillOpen ${LANG_SPANISH} "Limen está abierto. Ciérrelo y elija Reintentar."

; By name, and never the whole folder, where someone may have saved an analysis.
!macro RemoveApp
    ${Do}
        Delete "${PROGRAM}" ; Windows refuses while it runs
        ${IfNot} ${FileExists} "${PROGRAM}"
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillOpen)" /SD IDCANCEL IDCANCEL`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
    Delete "$INSTDIR\limen.com"
    RMDir /r "$INSTDIR\_internal"
!macroend

!macro RefreshExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; associations changed
!macroend

Section
    ${If} ${FileExists} "${UNINSTALLER}"
        !insertmacro RemoveApp ; an older version's libraries would be loaded with the new ones
    ${EndIf}
    SetOutPath "$INSTDIR"
    WriteUninstaller "${UNINSTALLER}"
    File "${SOURCE}\Limen.exe" "${SOURCE}\limen.com"
    SetOutPath "$INSTDIR\_internal"
    File /r "${SOURCE}\_internal\*"

    SetOutPath "$DOCUMENTS" ; the shortcut's working folder, which a running app holds open
    CreateShortcut "${SHORTCUT}" "${PROGRAM}"

    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "Limen"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open" FriendlyAppName "Limen"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
    WriteRegStr HKCU "${CLASSES}\.limen" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${CLASSES}\.csv\OpenWithProgids" "${FILE_TYPE}" "" ; offered, not the default
    !insertmacro RefreshExplorer

    WriteRegStr HKCU "${INSTALLED}" DisplayName "Limen"
    WriteRegStr HKCU "${INSTALLED}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${INSTALLED}" DisplayIcon "${PROGRAM}"
    WriteRegStr HKCU "${INSTALLED}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${INSTALLED}" UninstallString '"${UNINSTALLER}"'
    WriteRegStr HKCU "${INSTALLED}" QuietUninstallString '"${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${INSTALLED}" NoModify 1
    WriteRegDWORD HKCU "${INSTALLED}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${INSTALLED}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveApp
    Delete "${SHORTCUT}"

    ReadRegStr $0 HKCU "${CLASSES}\.limen" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegKey HKCU "${CLASSES}\.limen"
    ${EndIf}
    DeleteRegValue HKCU "${CLASSES}\.csv\OpenWithProgids" "${FILE_TYPE}"
    ; Other programs share these two keys.
    DeleteRegKey /ifnosubkeys /ifnovalues HKCU "${CLASSES}\.csv\OpenWithProgids"
    DeleteRegKey /ifnosubkeys /ifnovalues HKCU "${CLASSES}\.csv"
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    DeleteRegKey HKCU "${INSTALLED}"
    !insertmacro RefreshExplorer

    ; What the app itself keeps: its settings, its language and its log of errors.
    DeleteRegKey HKCU "Software\Limen\Limen"
    DeleteRegKey /ifnosubkeys /ifnovalues HKCU "Software\Limen"
    Delete "$APPDATA\Limen\language"
    Delete "$APPDATA\Limen\limen.ico"
    RMDir "$APPDATA\Limen"
    Delete "$LOCALAPPDATA\Limen\Limen\errors.log"
    RMDir "$LOCALAPPDATA\Limen\Limen"
    RMDir "$LOCALAPPDATA\Limen"
    ; Unsaved work is the user's, so its folders go only if they are empty.
    RMDir "$LOCALAPPDATA\State\limen\recovery"
    RMDir "$LOCALAPPDATA\State\limen"

    Delete "${UNINSTALLER}"
    RMDir "$INSTDIR"
SectionEnd
