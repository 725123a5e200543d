"""The only user of SparkContext, broadcasts and the JVM."""
