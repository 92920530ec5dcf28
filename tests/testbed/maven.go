package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

// Maven copies artifacts and their dependencies into .cache/maven/NAME, unless they are
// already there, and returns their class path. It uses the machine's Maven settings.
//
// An artifact is "group:artifact:version". Add ":bom" to import a bill of materials.
// An artifact that a bill of materials lists can leave its version out.
func Maven(t testing.TB, name string, artifacts ...string) (classPath string) {
	t.Helper()
	dir := filepath.Join(Root(t), ".cache", "maven", name)
	installOnce(t, name, dir, artifacts, func() error { return resolve(t, dir, artifacts) })
	jars, err := filepath.Glob(filepath.Join(dir, "lib", "*.jar"))
	require.NoError(t, err)
	require.NotEmpty(t, jars, "no jars in %s", dir)
	return strings.Join(jars, string(os.PathListSeparator))
}

// resolve fills dir/lib.
func resolve(t testing.TB, dir string, artifacts []string) error {
	t.Helper()
	// Maven 3.8 does not lock its local repository, so only one may run at a time.
	lock := flock.New(filepath.Join(filepath.Dir(dir), ".repository.lock"))
	require.NoError(t, lock.Lock())
	defer lock.Close()

	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom(t, artifacts)), 0o644))
	cmd := exec.Command("mvn", "--batch-mode", "--quiet", copyDependencies,
		"-DoutputDirectory=lib", "-DincludeScope=runtime", "-Dmdep.prependGroupId=true")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "MAVEN_OPTS="+strings.Join(lightJVM, " ")+" "+os.Getenv("MAVEN_OPTS"))
	return runInstaller(cmd)
}

func pom(t testing.TB, artifacts []string) string {
	t.Helper()
	var imports, dependencies strings.Builder
	for _, artifact := range artifacts {
		coordinates, isBOM := strings.CutSuffix(artifact, ":bom")
		parts := strings.Split(coordinates, ":")
		require.Contains(t, []int{2, 3}, len(parts), "%q is not group:artifact:version", artifact)
		element := fmt.Sprintf("<groupId>%s</groupId><artifactId>%s</artifactId>", parts[0], parts[1])
		if len(parts) == 3 {
			element += "<version>" + parts[2] + "</version>"
		}
		if isBOM {
			imports.WriteString("<dependency>" + element + "<type>pom</type><scope>import</scope></dependency>\n")
		} else {
			dependencies.WriteString("<dependency>" + element + "</dependency>\n")
		}
	}
	return fmt.Sprintf(`<project xmlns="http://maven.apache.org/POM/4.0.0">
<modelVersion>4.0.0</modelVersion>
<groupId>testbed</groupId><artifactId>testbed</artifactId><version>1</version><packaging>pom</packaging>
<dependencyManagement><dependencies>
%s</dependencies></dependencyManagement>
<dependencies>
%s</dependencies>
</project>
`, &imports, &dependencies)
}

// lightJVM trades peak speed for a quick start and little CPU.
var lightJVM = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto", "-XX:-UsePerfData"}

// Java returns a command that runs a JVM with a small heap. The arguments are further
// JVM options, then the main class or a source file, then the program's own arguments.
func Java(t testing.TB, classPath string, args ...string) *exec.Cmd {
	t.Helper()
	java, err := exec.LookPath("java")
	if err != nil {
		Unavailable(t, "java", err)
	}
	return exec.Command(java, slices.Concat(lightJVM, []string{"-Xmx384m", "-cp", classPath}, args)...)
}
