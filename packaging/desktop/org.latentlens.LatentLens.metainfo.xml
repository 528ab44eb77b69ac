<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.latentlens.LatentLens</id>
  <name>LatentLens</name>
  <summary>See how well test data exercises a neural network</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      LatentLens draws an image classifier's latent space in 3D, and scores how well the test data covers each
      class. It fuzzes for corner cases, checks the scores against mutants, and gates a release.
    </p>
  </description>
  <launchable type="desktop-id">latentlens.desktop</launchable>
  <provides>
    <binary>latentlens</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
