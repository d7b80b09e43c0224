package dev.fdl.packaging.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Copies a jar, turning Java 5 class files into Java 8 ones with the same code. picocli is compiled
 * for Java 5, and the JVM verifies such classes at every start, class archive or not.
 */
public final class AddStackMaps {
  private static final int VERSION_OFFSET = 6;

  private AddStackMaps() {}

  /** Takes the jar to read, which must be on the class path, and the jar to write. */
  public static void main(String[] arguments) throws IOException {
    try (ZipFile in = new ZipFile(arguments[0]);
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
      for (ZipEntry entry : Collections.list(in.entries())) {
        byte[] bytes = in.getInputStream(entry).readAllBytes();
        ZipEntry copy = new ZipEntry(entry.getName());
        copy.setTimeLocal(entry.getTimeLocal());
        out.putNextEntry(copy);
        out.write(entry.getName().endsWith(".class") ? upgraded(bytes) : bytes);
      }
    }
  }

  private static byte[] upgraded(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    if (reader.readShort(VERSION_OFFSET) > Opcodes.V1_5) {
      return classFile;
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public void visit(
              int version,
              int access,
              String name,
              String signature,
              String parent,
              String[] faces) {
            super.visit(Opcodes.V1_8, access, name, signature, parent, faces);
          }
        },
        0);
    return writer.toByteArray();
  }
}
