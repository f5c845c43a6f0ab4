@echo off
rem Installs PREFIX\bin\cordon.cmd and PREFIX\lib\cordon, to run with the Java 25 in JAVA_HOME. In the zip for Windows
rem the jar lies beside this script. In a checkout it is built first, which needs Maven and a JDK.
setlocal
if "%~1"=="" (
  echo usage: install PREFIX, as in: install %%LOCALAPPDATA%%\Programs\Cordon 1>&2
  exit /b 1
)
set "jar=%~dp0cordon.jar"
if exist "%jar%" goto install

set "jar=%~dp0..\cordon-cli\target\cordon.jar"
if not exist "%JAVA_HOME%\bin\javac.exe" (
  echo error: Cordon needs JDK 25 or later. Install one, and set JAVA_HOME to it. 1>&2
  exit /b 1
)
call mvn --batch-mode --quiet --file "%~dp0..\pom.xml" --define "maven.test.skip=true" --projects cordon-cli --also-make package
if errorlevel 1 (
  echo error: the build failed. Check that Maven 3.10 or later is on PATH, and that JAVA_HOME is JDK 25 or later. 1>&2
  exit /b 1
)

:install
if not exist "%JAVA_HOME%\bin\java.exe" goto nojava
"%JAVA_HOME%\bin\java.exe" --dry-run -jar "%jar%" >nul 2>&1
if errorlevel 1 goto nojava
"%JAVA_HOME%\bin\java.exe" --enable-native-access=ALL-UNNAMED -cp "%jar%" dev.cordon.cli.WindowsInstall "%~f1"
exit /b %errorlevel%

:nojava
echo error: Cordon needs Java 25 or later. Install it, and set JAVA_HOME to it. 1>&2
exit /b 1
